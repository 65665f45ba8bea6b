//! Expands the name of a batch job's output file, as slurmstepd does.

use std::path::Path;

/// `value` gives what a letter stands for. One that has none yet stays as it is.
pub fn expand<'a>(pattern: &str, folder: &str, value: impl Fn(char) -> Option<&'a str>) -> String {
    let mut name = String::new();
    // A backslash turns the patterns off.
    let (mut rest, plain) =
        if pattern.contains('\\') { ("", pattern.replace('\\', "")) } else { (pattern, String::new()) };
    while let Some((before, after)) = rest.split_once('%') {
        let after_width = after.trim_start_matches(|c: char| c.is_ascii_digit());
        let width = after[..after.len() - after_width.len()].parse().unwrap_or(0).min(10);
        let Some(letter) = after_width.chars().next() else { break };
        name += before;
        rest = &after_width[letter.len_utf8()..];
        match (letter, value(letter)) {
            ('%', _) => name.push('%'),
            ('x' | 'u' | 'N' | 's', Some(text)) => name += text,
            (_, Some(number)) => name += &format!("{number:0>width$}"),
            (_, None) => name.extend(["%", &after[..after.len() - rest.len()]]),
        }
    }
    Path::new(folder).join(name + rest + &plain).to_string_lossy().into_owned()
}
