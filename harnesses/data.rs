//! Reads a harness's data files: `[section]` headings, `#` comments, and lines of words.

/// The lines under a heading.
pub fn section<'a>(file: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let heading = |line: &'a str| line.strip_prefix('[')?.strip_suffix(']');
    let lines = file
        .lines()
        .skip_while(move |line| heading(line) != Some(name))
        .skip(1);
    lines
        .take_while(move |line| heading(line).is_none())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Each name under a heading, with what follows its `=`, if anything.
pub fn entries<'a>(file: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    section(file, name).flat_map(|line| {
        let (names, values) = line.split_once(" = ").unwrap_or((line, ""));
        names.split(' ').map(move |name| (name, values))
    })
}

/// Whether `name` fits `pattern`, which may have a star at either end, or both.
pub fn fits(pattern: &str, name: &str) -> bool {
    let core = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(core),
        (true, false) => name.ends_with(core),
        (false, true) => name.starts_with(core),
        (false, false) => name == core,
    }
}
