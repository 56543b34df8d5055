//! Submits a campaign to Slurm as a job array. Its tasks share the directory as a machine's workers do.

use crate::process;
use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

/// Time that Slurm allows beyond the campaign's own, for starting up and for the report.
const SLACK_MINUTES: u64 = 5;

pub struct JobArray<'a> {
    pub tasks: usize,
    /// The cores for each task; `None` leaves that to Slurm.
    pub jobs: Option<usize>,
    pub time: Option<Duration>,
    /// The campaign directory.
    pub out: &'a Path,
    /// What follows `squall fuzz` in each task.
    pub fuzz_arguments: &'a [String],
    /// The user's options for `sbatch`, which override ours.
    pub sbatch_options: &'a [String],
}

impl JobArray<'_> {
    /// The arguments of `sbatch`.
    fn arguments(&self) -> Result<Vec<String>> {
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
        Ok([&options, self.sbatch_options].concat())
    }

    /// The script that each task runs.
    fn script(&self) -> Result<String> {
        let program = std::env::current_exe()?;
        let program = shlex::try_quote(
            program
                .to_str()
                .context("the path of squall is not UTF-8")?,
        )?;
        let arguments = shlex::try_join(self.fuzz_arguments.iter().map(String::as_str))?;
        let jobs = if self.jobs.is_none() {
            r#" --jobs "${SLURM_CPUS_PER_TASK:-1}""#
        } else {
            ""
        };
        // Our flags come first, since the user's arguments may include `--`.
        Ok(format!(
            "#!/bin/sh\n# Slurm's signal reaches Squall too, so the shell waits for it to finish.\ntrap : TERM\n\
             {program} fuzz --part \"$SLURM_ARRAY_TASK_ID/{}\"{jobs} {arguments}\n\
             # A finding does not make the task a failed one.\nstatus=$?\n[ $status = 1 ] || exit $status\n",
            self.tasks
        ))
    }

    /// The shell command that submits the array.
    pub fn shell_command(&self) -> Result<String> {
        let arguments = shlex::try_join(self.arguments()?.iter().map(String::as_str))?;
        let script = self.script()?;
        // An argument with line breaks must not end the here-document.
        let mut delimiter = String::from("END");
        while script.lines().any(|line| line == delimiter) {
            delimiter.push('_');
        }
        Ok(format!(
            "sbatch {arguments} <<'{delimiter}'\n{script}{delimiter}\n"
        ))
    }

    /// Submits the array, and gives its job id.
    pub fn submit(&self) -> Result<String> {
        let mounts = std::fs::read_to_string("/proc/self/mounts").unwrap_or_default();
        if let Some(option) = local_locks(&mounts, &self.out.canonicalize()?) {
            anyhow::bail!(
                "{} is mounted with {option}, so other nodes would not see its locks",
                self.out.display()
            );
        }
        std::fs::create_dir_all(self.out.join("logs"))?;
        // `--dry-run` prints this very command.
        let shell = process::command(&["/bin/sh", "-c", &self.shell_command()?])?;
        let sbatch = process::run(shell, Duration::MAX, &process::stop_flag())?;
        let _ = std::io::stderr().write_all(sbatch.err.as_bytes());
        ensure!(sbatch.succeeded(), "sbatch failed with the error above");
        // The name of the cluster may follow the id.
        Ok(sbatch
            .out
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
