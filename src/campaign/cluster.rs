//! Submits a campaign to Slurm as a job array. Its tasks share the directory as a machine's workers do.

use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Time that Slurm allows beyond the campaign's own, for starting up and for the report.
const SLACK_MINUTES: u64 = 5;

pub struct Array<'a> {
    pub tasks: usize,
    /// Cores a task; `None` leaves that to Slurm.
    pub jobs: Option<usize>,
    pub time: Option<Duration>,
    /// The campaign directory.
    pub out: &'a Path,
    /// What follows `squall fuzz`.
    pub words: &'a [String],
    /// The user's options for `sbatch`, which override ours.
    pub options: &'a [String],
}

impl Array<'_> {
    /// The arguments of `sbatch`.
    pub fn options(&self) -> Result<Vec<String>> {
        let logs = std::path::absolute(self.out.join("logs"))?;
        let logs = logs
            .to_str()
            .filter(|logs| !logs.contains('\\'))
            .context("Slurm cannot name this --out")?;
        let mut options = [
            "--parsable",
            "--job-name=squall",
            "--requeue",
            "--open-mode=append",
        ]
        .map(String::from)
        .to_vec();
        options.push(format!("--array=0-{}", self.tasks - 1));
        options.push(format!("--output={}/%A_%a.log", logs.replace('%', "%%")));
        options.extend(self.jobs.map(|jobs| format!("--cpus-per-task={jobs}")));
        options.extend(
            self.time
                .map(|time| format!("--time={}", time.as_secs().div_ceil(60) + SLACK_MINUTES)),
        );
        Ok([&options, self.options].concat())
    }

    /// What each task runs.
    pub fn script(&self) -> Result<String> {
        let program = std::env::current_exe()?;
        let start = [
            program
                .to_str()
                .context("the path of squall is not UTF-8")?,
            "fuzz",
        ];
        let command = shlex::try_join(
            start
                .into_iter()
                .chain(self.words.iter().map(String::as_str)),
        )?;
        let jobs = if self.jobs.is_none() {
            r#" --jobs "${SLURM_CPUS_PER_TASK:-1}""#
        } else {
            ""
        };
        Ok(format!(
            "#!/bin/sh\n# Slurm's signal reaches Squall too, so the shell waits for it to finish.\ntrap : TERM\n\
             {command} --part \"$SLURM_ARRAY_TASK_ID/{}\"{jobs}\n\
             # A finding does not make the task a failed one.\nstatus=$?\n[ $status = 1 ] || exit $status\n",
            self.tasks
        ))
    }

    /// Gives the array's job id.
    pub fn submit(&self) -> Result<String> {
        let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap_or_default();
        if let Some(option) = local_locks(&mounts, &self.out.canonicalize()?) {
            anyhow::bail!(
                "{} is mounted with {option}, so other nodes would not see its locks",
                self.out.display()
            );
        }
        std::fs::create_dir_all(self.out.join("logs"))?;
        let sbatch = Command::new("sbatch")
            .args(self.options()?)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut sbatch = sbatch.context("cannot run sbatch")?;
        // If it has refused its options, it has said so and reads nothing.
        let _ = sbatch
            .stdin
            .take()
            .context("sbatch has no input")?
            .write_all(self.script()?.as_bytes());
        let output = sbatch.wait_with_output()?;
        ensure!(
            output.status.success(),
            "sbatch failed with the error above"
        );
        Ok(String::from_utf8_lossy(&output.stdout)
            .trim()
            .split(';')
            .next()
            .unwrap_or_default()
            .into())
    }
}

/// The option, if any, by which the mount that holds `path` keeps locks to one machine.
fn local_locks<'a>(mounts: &'a str, path: &Path) -> Option<&'a str> {
    let rows = mounts
        .lines()
        .filter_map(|line| match Vec::from_iter(line.split(' '))[..] {
            [_, point, _, options, ..] if path.starts_with(point.replace("\\040", " ")) => {
                Some((point, options))
            }
            _ => None,
        });
    let (_, options) = rows.max_by_key(|(point, _)| point.len())?;
    options.split(',').find(|option| {
        [
            "nolock",
            "local_lock=all",
            "local_lock=flock",
            "localflock",
            "noflock",
        ]
        .contains(option)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_innermost_mount_decides_about_locks() {
        let mounts = "a / ext4 rw 0 0\nb:/ /net\\040work nfs rw,nolock 0 0\nc:/ /net\\040work/good nfs4 local_lock=none 0 0\n";
        let found = ["/home/x", "/net work/x", "/net work/good/x", "/net works"]
            .map(|path| local_locks(mounts, Path::new(path)));
        assert_eq!(found, [None, Some("nolock"), None, None]);
    }
}
