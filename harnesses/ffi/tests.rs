//! Drives `demo.c`, once as it should be and once with faults.

use super::*;
use crate::base::{Evidence, Failure, Kind};
use crate::harnesses::testing::build_and_run;
use crate::harnesses::{Library, Log};
use std::ffi::{CStr, c_void};
use std::process::Command;

mod sys {
    pub const DEMO_PLUS: u32 = 0;
}

handles! {
    Demo(*mut c_void) = "Demo";
}

struct Api<'a> {
    session: Session<'a>,
    demo: Demo,
}

foreign_functions! {
    struct Table;

    required impl Api<'_> {
        fn demo_new() -> Demo;
        fn demo_print(demo: Demo, label: &CStr) -> String;
    }

    #[first_argument(demo: Demo)]
    required impl Api<'_> {
        fn demo_add(sign: Enumerator, #[count(u32)] numbers: &[i32]);
        fn demo_is_positive() -> i32;
        fn demo_parts(count: &mut [usize]) -> *const *mut c_void;
        fn demo_error() -> Option<String>;
    }

    optional impl Api<'_> {
        fn demo_absent();
    }
}

impl Caller for Api<'_> {
    fn session(&self) -> &Session<'_> {
        &self.session
    }
}

#[derive(Default)]
struct Recording {
    wanted: bool,
    text: String,
}

impl Log<()> for Recording {
    fn event(&mut self, _: &()) {}

    fn recording(&self) -> bool {
        self.wanted
    }

    fn record(&mut self, text: &str) {
        self.text += text;
    }
}

struct Libraries {
    sound: Functions,
    faulty: Functions,
    _folder: tempfile::TempDir,
}

fn libraries() -> Libraries {
    let folder = tempfile::tempdir().unwrap();
    let build = |name: &str| {
        let path = folder.path().join(format!("lib{name}.so"));
        let status = Command::new("cc")
            .args([
                "-shared",
                "-fPIC",
                &format!("-D{name}"),
                "harnesses/ffi/demo.c",
                "-o",
            ])
            .arg(&path)
            .status();
        assert!(status.unwrap().success());
        Table::load(Library::open(path.to_str().unwrap()).unwrap()).unwrap()
    };
    Libraries {
        sound: build("SOUND"),
        faulty: build("FAULTY"),
        _folder: folder,
    }
}

/// Adds each number in a call of its own, and reads the sum after each.
fn record(functions: &Functions, numbers: &[i32], wanted: bool) -> Result<String> {
    let mut recording = Recording {
        wanted,
        ..Recording::default()
    };
    let log = SharedLog::new(&mut recording);
    let mut api = Api {
        session: Session::new(functions, &log),
        demo: Demo::NULL,
    };
    api.demo = api.demo_new()?;
    for (index, &number) in numbers.iter().enumerate() {
        api.session.begin(index);
        api.demo_add(enumerator!(sys::DEMO_PLUS), &[number, 0])?;
        if api.demo_error()?.is_some() {
            api.session.observe(ReplyKind::Error);
        }
        api.demo_is_positive()?;
        api.session.observe(ReplyKind::Answer);
        let mut count = [0];
        let parts = api.demo_parts(&mut count)?;
        // SAFETY: the library has just given the array and its length.
        let parts: Vec<Demo> = unsafe { api.session.items(parts, count[0]) };
        api.demo_print(parts[1], c"\"); abort(); //\n")?;
        api.session.observe(ReplyKind::Value);
    }
    assert_eq!(api.demo_absent(), Err(Error::Missing("demo_absent")));
    Ok(recording.text)
}

/// The exit status of the reproducer on a library: `None` if it dies, and no reproducer is an error.
fn status(functions: &Functions, recorded: &str, kind: Kind, call: usize) -> Option<i32> {
    let failure = Failure {
        call: Some(call),
        ..Failure::new(kind, Evidence::Proved, "")
    };
    let program = CProgram::new(Linkage::Loaded(functions.clone()));
    build_and_run(&program.reproducers(&failure, recorded)[0])
        .status
        .code()
}

#[test]
fn a_reproducer_compares_the_failing_reply_and_no_other() {
    let Libraries { sound, faulty, .. } = &libraries();
    let recorded = record(faulty, &[1, 7, 9], true).unwrap();
    assert_eq!(status(faulty, &recorded, Kind::WrongValue, 1), Some(1));
    assert_eq!(status(sound, &recorded, Kind::WrongValue, 1), Some(0));
    assert_eq!(status(sound, &recorded, Kind::WrongSat, 1), Some(1));
    assert_eq!(status(faulty, &recorded, Kind::UnexpectedError, 2), Some(1));
    assert_eq!(status(sound, &recorded, Kind::UnexpectedError, 2), Some(0));
}

#[test]
fn a_reproducer_without_its_library_is_undecided() {
    let sound = &libraries().sound;
    let failure = Failure::new(Kind::Crash, Evidence::Observed, "");
    let program = CProgram::new(Linkage::Loaded(sound.clone()));
    let mut reproducer = program
        .reproducers(&failure, &record(sound, &[1], true).unwrap())
        .remove(0);
    assert!(!reproducer.text.contains(&sound.library.unwrap().path));
    reproducer.commands[1][1] = "./absent.so".into();
    let ran = build_and_run(&reproducer);
    assert!(
        ran.status.code() == Some(3) && ran.stdout.starts_with(b"undecided: "),
        "{ran:?}"
    );
}

#[test]
fn a_reproducer_of_a_crash_makes_the_calls_before_a_torn_line() {
    let Libraries { sound, faulty, .. } = &libraries();
    let recorded = record(sound, &[1, 13], true).unwrap();
    let torn = &recorded[..recorded.len() - 10];
    assert_eq!(status(faulty, torn, Kind::Crash, 1), None);
    assert_eq!(status(sound, torn, Kind::Crash, 1), Some(0));
}

#[test]
fn nothing_is_recorded_unless_wanted_and_nothing_is_emitted_without_evidence() {
    let sound = &libraries().sound;
    assert_eq!(record(sound, &[1], false).unwrap(), "");
    let error = Failure::new(Kind::UnexpectedError, Evidence::Observed, "");
    let program = CProgram::new(Linkage::Loaded(sound.clone()));
    assert!(
        program
            .reproducers(&error, &record(sound, &[1], true).unwrap())
            .is_empty()
    );
}

#[test]
fn a_library_without_a_required_function_does_not_load() {
    let library = Library::open("libm.so.6").unwrap();
    assert_eq!(Table::load(library).err(), Some("demo_new"));
}
