//! Builds and runs a finding's reproducers, so that its report claims only what was seen.

use super::finding::Reproduced;
use super::process;
use crate::harnesses::Reproducer;
use anyhow::Result;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

const BUILD_LIMIT: Duration = Duration::from_secs(180);

/// Runs the commands in `folder`, which holds the files. `limit` is for the last one.
pub fn attempt(reproducer: &Reproducer, folder: &Path, limit: Duration, stop: &AtomicBool) -> Reproduced {
    let run = || -> Result<(bool, String)> {
        let Some((last, builds)) = reproducer.commands.split_last() else { anyhow::bail!("it has no command") };
        for build in builds {
            let built = process::run(build, Some(folder), BUILD_LIMIT, stop)?;
            if !built.status.is_some_and(|status| status.success()) {
                let complaint = built.err.lines().find(|line| line.contains("error")).unwrap_or_default();
                anyhow::bail!("the build failed with {}. {complaint}", built.ending());
            }
        }
        let ran = process::run(last, Some(folder), limit, stop)?;
        Ok((ran.status.is_some_and(|status| !status.success()), ran.ending()))
    };
    let (reproduces, outcome) = run().unwrap_or_else(|error| (false, format!("{error:#}")));
    let commands = reproducer.commands.iter().map(|words| shell_line(words.iter().map(String::as_str))).collect();
    Reproduced { file: reproducer.file.clone(), commands, reproduces, outcome }
}

pub fn shell_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    // Quoting fails only on a NUL, which no command that ran can hold.
    shlex::try_join(words).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_of_the_last_command_reproduces() {
        let reproduces = |commands: &[&str]| {
            let commands = commands.iter().map(|word| vec![word.to_string()]).collect();
            let reproducer = Reproducer { file: "repro.c".into(), text: String::new(), commands };
            attempt(&reproducer, Path::new("/"), BUILD_LIMIT, &AtomicBool::new(false)).reproduces
        };
        assert!(reproduces(&["true", "false"]));
        assert!(!reproduces(&["true", "true"]) && !reproduces(&["false", "false"]) && !reproduces(&["./missing"]));
    }
}
