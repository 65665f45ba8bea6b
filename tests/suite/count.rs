//! `gresky count` and the TRES parser.

use gresky::syntax::tres::Unit;
use gresky::{Syntax, Tres};
use serde_json::json;

use crate::support::{Run, gresky, program, project, read};

fn syntax_at(place: &str) -> Syntax {
    let has = |words: &[&str]| words.iter().any(|word| place.contains(word));
    match () {
        () if has(&["CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS"]) => Syntax::Devices,
        () if has(&["sinfo", "-d show job", "AllocGRES"]) => Syntax::Node,
        () if has(&["sbatch", "%b", "TresPer", "SLURM_GPUS"]) => Syntax::Request,
        () => Syntax::Tres,
    }
}

#[test]
fn every_labelled_string_gets_its_count_and_auto_never_gives_another() {
    let table = read(project("tests/cases/tres.tsv"));
    assert!(table.lines().count() > 100);
    for row in table.lines().skip(1) {
        let [text, place, gpus, per_type, ..] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let ids = place.split_once("ids ").map(|(_, ids)| ids.parse().unwrap());
        let parsed = Tres::parse_with_ids(text, syntax_at(place), ids.as_ref());
        assert_eq!(parsed.as_ref().map_or("error".to_owned(), |tres| tres.gpus.to_string()), gpus, "{row}");
        if let Ok(tres) = &parsed {
            let typed = tres.types.iter().map(|(model, count)| format!("{model}={count}"));
            let mut ours: Vec<_> = typed.chain((tres.untyped > 0).then(|| format!("*={}", tres.untyped))).collect();
            let mut wanted: Vec<_> = per_type.split_terminator(';').map(str::to_ascii_lowercase).collect();
            ours.sort();
            wanted.sort();
            assert_eq!(ours, wanted, "{row}");
        }
        match gresky::gpu_count(text, Syntax::Auto) {
            Ok(auto) => assert_eq!(auto.to_string(), gpus, "auto: {row}"),
            Err(error) => assert!(
                gpus == "error" || ids.is_some() || matches!(error, gresky::Error::Ambiguous(_)),
                "{row}: {error}"
            ),
        }
    }
}

#[test]
fn entries_have_their_units_and_shares_are_kept_apart() {
    let tres =
        Tres::parse("cpu=01:00:30,energy=12,mem=1.50G,gres/gpuutil=97,gres/mps=50,gres/shard=3", Syntax::Auto).unwrap();
    let values: Vec<_> = tres.entries.iter().map(|entry| (entry.value, entry.unit)).take(4).collect();
    assert_eq!(values, [(3630, Unit::Seconds), (12, Unit::Joules), (3 << 29, Unit::Bytes), (97, Unit::Percent)]);
    assert_eq!((tres.gpus, tres.shards, tres.mps), (0, 3, 50));
}

#[test]
fn a_bare_number_is_refused_with_the_choices() {
    let run = gresky(&["count", "3"]);
    assert_eq!((run.status, &*run.stdout), (1, ""));
    assert!(run.stderr.contains("\"request\"") && run.stderr.contains("\"devices\""), "{run:?}");
    assert_eq!(gresky(&["count", "--syntax", "devices", "3", "-1"]).stdout, "1\n0\n");
}

#[test]
fn a_refused_line_keeps_its_place_and_is_never_zero() {
    let input = b"gres/gpu=2\r\ncpu=4,gres/g+\n\ngpu:a100:4(S:0-1)";
    let run = Run::of(program().arg("count"), input);
    assert_eq!((run.status, &*run.stdout), (1, "2\nerror\n0\n4\n"));
    assert!(run.stderr.contains("line 2"));
    let lines = Run::of(program().args(["count", "--format", "json"]), input).stdout;
    let objects: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&objects[1]["gpus"], &objects[3]["types"]), (&json!(null), &json!({"a100": 4})));
}

#[test]
fn input_with_a_byte_order_mark_reads_the_same() {
    let utf16: Vec<u8> = "\u{feff}gres/gpu=2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in ["\u{feff}gres/gpu=2\n".as_bytes(), &utf16] {
        assert_eq!(Run::of(program().arg("count"), input).stdout, "2\n");
    }
}

#[test]
fn an_endless_line_is_refused() {
    Run::of(program().arg("count"), &vec![b'a'; 1 << 20]).assert_refused("line 1 is longer than");
}

#[test]
fn the_list_of_tres_ids_is_read_by_its_header() {
    for list in [
        "ID|Type|Name\n1|cpu|\n1001|gres|gpu",
        "\"Type\",\"Name\",\"ID\",\"Note\"\n\"gres\",\"gpu\",\"1001\",\"our GPUs\"",
        "    Type    Name     ID\n-------- ------- ------\n     cpu              1\n    gres     gpu   1001",
    ] {
        let tres = Tres::parse_with_ids("1=8,1001=2", Syntax::Auto, Some(&list.parse().unwrap()));
        assert_eq!(tres.unwrap().gpus, 2, "{list}");
    }
}
