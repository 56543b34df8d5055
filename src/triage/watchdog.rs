//! Unused: the supervisor in `crate::process` does this job.
