//! Seeded properties of the parsers and of the check.

use gresky::check::{HardwareSource, Nodes, Request};
use gresky::hardware::{Hardware, Paste};
use gresky::syntax::{IdSet, hostlist};
use gresky::{Hostlist, Root, Syntax, Tres, gpu_count};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::random_site;
use crate::support::site::SETTINGS;

const SYNTAXES: [Syntax; 6] =
    [Syntax::Auto, Syntax::Tres, Syntax::Request, Syntax::Node, Syntax::Devices, Syntax::Gres];

/// Text made of a grammar's own pieces, which gets further into a parser than random bytes do.
fn soup(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces.split('~').collect::<Vec<_>>()), 0..most).prop_map(|pieces| pieces.concat())
}

const TRES_PIECES: &str =
    "gpu~gres/~gres:~gres/gpu=~shard~cpu=~mem=~a100~:~=~,~(~)~IDX:~S:~-~0~2~17~K~.5~+~ ~é~(null)~99999999999999999999";
const CONF_PIECES: &str = "\nName=gpu~\nName=shard~\nNodeName=n[1-2]~\nNodeName=n1 Name=gpu~\nAutoDetect=nvml~ File=/dev/nvidia[0-1]~ File=/dev/nvidia0~\
    \x20MultipleFiles=a,b~ Cores=0-3~ CPUs=9~ Count=2~ Count=0~ Type=a~ Links=-1,0~ Flags=no_gpu_env~ Gres=gpu:2~ Gres=gpu:a:1,shard:4~ Sockets=2~\
    \x20\\\n~\\~#~\"~=~,~:~[~]~ ~\r~é~\u{a0}~\nInclude x~\n~K~9999999999999999999";
const PASTE_PIECES: &str = "GPU0~GPU1~\t~ ~\n~X~CPU Affinity~NUMA Affinity~0-7~8-15~0,2~1~N/A~Socket(s): 2\n~Core(s) per socket: 4\n~\
    Thread(s) per core: 2\n~NUMA node0 CPU(s): 0-15\n~# CPU,Core,Socket,Node\n~0,0,0,0\n~1,1,1,\n~65535~0";

fn check(slurm: &str, gres: &str) -> gresky::Result<gresky::check::Report> {
    let mut request = Request::default();
    request.conf_root = Root::with_files(&[("etc/slurm.conf", slurm), ("etc/gres.conf", gres)]);
    (request.conf, request.nodes, request.hardware) = (Some("etc".into()), Nodes::All, HardwareSource::None);
    request.slurm_version = "24.11".parse().ok();
    request.run()
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_grammar_gives_back_the_gpus_written_in_it(types in btree_map("[a-z][a-z0-9_.]{3,8}x", 1..500u64, 1..5)) {
        let total: u64 = types.values().sum();
        let list = |entry: &dyn Fn(&String, &u64) -> String| types.iter().map(|(model, count)| entry(model, count)).collect::<Vec<_>>().join(",");
        for (text, syntax) in [
            (format!("cpu=3,{},gres/gpu={total},gres/shard=5", list(&|model, count| format!("gres/gpu:{model}={count}"))), Syntax::Tres),
            (list(&|model, count| format!("gres/gpu:{model}:{count}")), Syntax::Request),
            (list(&|model, count| format!("gpu:{model}:{count}(S:0,1)")) + ",shard:8", Syntax::Node),
        ] {
            prop_assert_eq!(&Tres::parse(&text, syntax).unwrap().types, &types);
            prop_assert_eq!(gpu_count(&text, Syntax::Auto).unwrap(), total);
        }
    }

    #[test]
    fn counting_agrees_with_parsing_and_auto_with_some_grammar(text in soup(TRES_PIECES, 9)) {
        let counts = SYNTAXES.map(|syntax| gpu_count(&text, syntax).ok());
        for (syntax, count) in SYNTAXES.into_iter().zip(counts) {
            if let Ok(tres) = Tres::parse(&text, syntax) {
                prop_assert_eq!(count, Some(tres.gpus));
            }
        }
        prop_assert!(counts[0].is_none() || counts[1..].contains(&counts[0]));
    }

    #[test]
    fn folding_names_and_expanding_them_gives_the_names(names in vec("(n|gpu|r1c)(0{0,2}[0-9]{1,2})?", 0..30)) {
        prop_assert_eq!(Hostlist::parse(&hostlist::fold(&names)).unwrap().expand(), names);
    }

    #[test]
    fn a_hostlist_knows_its_length(text in soup("n~[~]~1~02~-~,~9~ ~é", 12)) {
        if let Some(list) = Hostlist::parse(&text).ok().filter(|list| list.len() < 5000) {
            prop_assert_eq!(list.expand().len() as u64, list.len());
        }
    }

    #[test]
    fn id_sets_behave_as_sets(a in btree_set(0..70u32, 0..40), b in btree_set(0..70u32, 0..40)) {
        let [ours, theirs]: [IdSet; 2] = [&a, &b].map(|set| set.iter().copied().collect());
        prop_assert!(ours.intersection(&theirs).iter().eq(a.intersection(&b).copied()));
        prop_assert_eq!(IdSet::parse(&ours.to_string()), Some(ours));
    }

    #[test]
    fn any_files_get_a_report_that_quotes_them_truly(slurm in soup(CONF_PIECES, 8), gres in soup(CONF_PIECES, 14)) {
        let slurm = format!("{SETTINGS}NodeName=n[1-2]{slurm}");
        let report = check(&slurm, &gres).unwrap();
        for place in report.findings.iter().flat_map(|finding| std::iter::once(&finding.place).chain(&finding.also)) {
            if let Some((line, source)) = place.line.zip(place.source.as_ref()) {
                let file = if place.file.contains("gres") { &gres } else { &slurm };
                let rest: String = file.split_inclusive('\n').skip(line as usize - 1).collect();
                prop_assert!(rest.starts_with(source), "{source:?} is not line {line}");
            }
        }
        prop_assert!(!report.to_text(false).contains('\r') && report.to_line().len() <= 200);
    }

    #[test]
    fn a_paste_is_read_or_refused_by_name(topo in soup(PASTE_PIECES, 20), lscpu in soup(PASTE_PIECES, 8)) {
        let [topo, lscpu] = [format!("GPU0 CPU Affinity NUMA Affinity\nGPU0 X {topo}"), lscpu].map(|text| Paste { name: "pasted".into(), text });
        for lscpu in [None, Some(&lscpu)] {
            match Hardware::from_pastes(Some(&topo), lscpu) {
                Ok(hardware) => prop_assert!(gresky::check::Topology::new(&hardware, "", Default::default()).gpus.is_some()),
                Err(error) => prop_assert!(error.to_string().starts_with("pasted: ")),
            }
        }
    }
}

#[test]
fn the_fixes_mend_generated_configurations_on_every_release() {
    let releases = ["20.02", "20.11", "21.08", "23.02", "23.11", "25.05", "25.11", "26.05"];
    for (seed, version) in (5000..5096).zip(releases.iter().cycle()) {
        let site = random_site::site(seed, version);
        let before = site.to_string();
        assert_eq!(site.mend(), Ok(()), "seed {seed}: {before}\n--- became\n{site}");
    }
}
