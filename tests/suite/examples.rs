//! The examples in the docs and in each `--help` that need no cluster.

use crate::support::{Run, gresky, list, program, project, read};

#[test]
fn each_help_has_an_example_and_those_on_the_demo_run() {
    let help = gresky(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let commands = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name));
    let helps: Vec<_> = commands.map(|name| gresky(&[name, "--help"]).stdout).collect();
    helps.iter().for_each(|help| assert!(help.contains("Example"), "{help}"));

    let pages = list(project("docs")).into_iter().filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    let text = pages.chain([project("README.md")]).map(read).chain(helps).collect::<Vec<_>>().join("\n");
    let lines =
        text.lines().filter_map(|line| line.trim_start_matches([' ', '$']).strip_prefix("gresky ")?.split('#').next());
    let examples: Vec<_> = lines.filter(|line| line.contains(" --demo") && !line.starts_with("watch")).collect();
    assert!(examples.len() > 8, "{examples:?}");
    let folder = tempfile::tempdir().unwrap();
    for example in examples {
        let run = Run::of(program().current_dir(&folder).args(example.split_whitespace()), b"");
        // The example cluster has a fault on purpose.
        assert_eq!(run.status, i32::from(example.starts_with("check")), "{example}: {run:?}");
    }
}
