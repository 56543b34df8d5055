//! Ends a command's process group if Squall is killed while the command runs.
//!
//! A shell waits on a pipe that only we hold open. The last line before the pipe closes names the group, if any.

use std::cell::RefCell;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A build tool keeps its compilers in groups of their own, and ends them only if it is asked.
const SCRIPT: &str = r#"trap '' INT TERM HUP; while read -r line; do group=$line; done
[ -z "$group" ] || { kill -TERM "-$group"; sleep 0.2; kill -KILL "-$group"; }"#;

struct Watchdog(Child);

thread_local! {
    static WATCHDOG: RefCell<Option<Watchdog>> = const { RefCell::new(None) };
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Names the group that this thread is waiting for. Pass `None` before its leader is reaped, and its id set free.
pub fn watch(group: Option<u32>) {
    let line = group.map_or("\n".into(), |group| format!("{group}\n"));
    let tell = |dog: &mut Watchdog| {
        dog.0
            .stdin
            .as_mut()
            .is_some_and(|pipe| pipe.write_all(line.as_bytes()).is_ok())
    };
    WATCHDOG.with_borrow_mut(|dog| {
        if !dog.as_mut().is_some_and(tell) {
            let mut shell = Command::new("/bin/sh");
            shell
                .args(["-c", SCRIPT])
                .env_remove("group")
                .process_group(0);
            *dog = shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .ok()
                .map(Watchdog);
            dog.as_mut().map(tell);
        }
    });
}
