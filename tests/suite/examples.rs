//! The examples in the docs and in each `--help` that need no cluster.

use std::path::Path;
use std::process::Command;

use crate::support::{Run, example, gresky, list, program, project, read, write};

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

#[test]
fn the_sessions_print_what_the_docs_show() {
    let folder = Path::new(env!("CARGO_BIN_EXE_gresky")).parent().unwrap();
    for (page, words) in [
        ("count", "--syntax devices"),
        ("count", "--format json"),
        ("dashboard", "why --demo"),
        ("check", "gres-conf --node"),
    ] {
        let session = example(page, words);
        let (typed, shown): (Vec<_>, Vec<_>) = session.split_inclusive('\n').partition(|line| line.starts_with("$ "));
        let script: String = typed.iter().map(|line| &line[2..]).collect();
        assert_eq!(Run::of(Command::new("/bin/sh").env("PATH", folder), script.as_bytes()).stdout, shown.concat());
    }
}

#[test]
fn the_settings_in_the_docs_are_taken() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str, settings: String| {
        write(folder.path().join("settings"), settings);
        let mut command = program();
        command.current_dir(&folder).args(arguments.split(' ')).args(["--config", "settings", "--input"]);
        Run::of(command.arg(project("demo/sacct.txt")), b"")
    };
    let parts =
        [("billing", "currency"), ("dashboard", "least_interval"), ("usage", "folder:"), ("hooks", "jobstats_dir")];
    let settings = parts.map(|(page, words)| example(page, words).trim().to_owned() + "\n").concat();
    run("bill", settings).assert_refused("no QOS column");
    run("bill --by project", example("billing", "project_from")).assert_refused("has no rate for");
    let alert = run("alert --low-gpu-efficiency", example("alerts", "sender:").replace("/var/lib/gresky", "."));
    assert!(alert.status == 0 && alert.stdout.contains("bob"), "{alert:?}");
}
