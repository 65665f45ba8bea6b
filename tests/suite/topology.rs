//! Reading hardware: `gresky topology` and `gresky capture`.

use serde_json::{Value, json};

use crate::support::machine::{Machine, Numbering};
use crate::support::site::Site;
use crate::support::{gresky, project, write};

fn column(shown: &Value, key: &str) -> Value {
    shown["gpus"].as_array().unwrap().iter().map(|gpu| gpu[key].clone()).collect()
}

fn show(site: &Site) -> Value {
    site.run("topology --sysroot sysroot --format json").json()
}

#[test]
fn every_cpu_numbering_gives_the_same_cores() {
    for (numbering, cpus) in [
        (Numbering::Linear, "4-7,12-15"),
        (Numbering::Interleaved, "1,3,5,7,9,11,13,15"),
        (Numbering::Adjacent, "8-15"),
    ] {
        let shown = show(&Site::new(Machine { numbering, ..Machine::new(2, 4, &[1]) }, "", ""));
        assert_eq!(
            (&shown["sockets"], column(&shown, "cpus"), column(&shown, "cores")),
            (&json!(2), json!([cpus]), json!(["4-7"]))
        );
    }
}

#[test]
fn a_lost_card_is_shown_but_not_listed() {
    let mut machine = Machine::new(1, 4, &[0, 0]);
    machine.gpus[0].minor = None;
    let shown = show(&Site::new(machine, "", ""));
    assert_eq!((column(&shown, "state"), column(&shown, "index")), (json!(["lost", "ready"]), json!([null, 0])));
    assert_eq!(shown["gres_conf"], "Name=gpu Type=nvidia_a100-sxm4-80gb File=/dev/nvidia1");
}

#[test]
fn amd_cards_are_found_by_their_render_nodes_and_other_vendors_are_unknown() {
    let site = Site::new(
        Machine::new(2, 4, &[]),
        "NodeName=gpu01 Sockets=2 CoresPerSocket=4 Gres=gpu:1",
        "Name=gpu File=/dev/dri/renderD129 Cores=0-3",
    );
    for (name, value) in
        [("vendor", "0x1002"), ("class", "0x038000"), ("local_cpulist", "4-7,12-15"), ("drm/renderD129/dev", "226:129")]
    {
        write(site.sysroot().join("sys/bus/pci/devices/0000:c1:00.0").join(name), value);
    }
    for (name, value) in [("vendor", "0x8086"), ("class", "0x038000")] {
        write(site.sysroot().join("sys/bus/pci/devices/0000:d1:00.0").join(name), value);
    }
    write(site.sysroot().join("dev/dri/renderD129"), "");
    assert_eq!(show(&site)["gres_conf"], "Name=gpu File=/dev/dri/renderD129 Cores=4-7 Flags=amd_gpu_env");
    let report = site.report();
    assert_eq!(crate::support::codes(&report), ["cores-wrong-socket"]);
    assert!(report["not_checked"][0].as_str().unwrap().contains("0x8086"));
}

#[test]
fn mig_instances_are_listed_with_their_capability_files() {
    let site = Site::new(Machine::new(1, 4, &[0]), "NodeName=gpu01 CPUs=8 Gres=gpu:3g.40gb:2", "AutoDetect=nvml");
    let mut minors = String::new();
    for (instance, minor) in [(1, 12), (2, 21)] {
        write(site.sysroot().join(format!("proc/driver/nvidia/capabilities/gpu0/mig/gi{instance}/ci0/access")), "");
        minors += &format!("gpu0/gi{instance}/access {minor}\ngpu0/gi{instance}/ci0/access {}\n", minor + 1);
    }
    write(site.sysroot().join("proc/driver/nvidia-caps/mig-minors"), minors);
    let lines = show(&site)["gres_conf"].as_str().unwrap().to_owned();
    assert!(
        lines.ends_with("MultipleFiles=/dev/nvidia0,/dev/nvidia-caps/nvidia-cap21,/dev/nvidia-caps/nvidia-cap22"),
        "{lines}"
    );
    assert_eq!(site.report()["verdict"], "ok");
    site.write("slurm.conf", site.read("slurm.conf").replace("40gb:2", "40gb:3"));
    assert_eq!(crate::support::codes(&site.report()), ["count-low"]);
}

#[test]
fn a_cut_affinity_list_is_unknown_until_lscpu_completes_it() {
    let site = Site::usual("");
    write(
        site.path("topo"),
        "$ nvidia-smi topo -m\r\n\tGPU0\tCPU Affinity\tNUMA Affinity\r\nGPU0\t X \t1,3,5,7,9,11\t1\r\n",
    );
    let lscpu = "Thread(s) per core: 1\nCore(s) per socket: 8\nSocket(s): 2\n\
                 NUMA node0 CPU(s): 0,2,4,6,8,10,12,14\nNUMA node1 CPU(s): 1,3,5,7,9,11,13,15\n";
    write(site.path("lscpu"), lscpu);
    let alone = site.run("topology --topo topo --format json").json();
    assert_eq!((&alone["sockets"], column(&alone, "cpus")), (&json!(null), json!([null])));
    let both = site.run("topology --topo topo --lscpu lscpu --format json").json();
    assert_eq!((column(&both, "cpus"), column(&both, "cores")), (json!(["1,3,5,7,9,11,13,15"]), json!(["8-15"])));
}

#[test]
fn a_capture_in_format_1_opens_and_a_newer_one_is_refused() {
    let capture = project("tests/cases/capture-1.json");
    let shown = gresky(&["topology", "--format", "json", "--sysroot", capture.to_str().unwrap()]).json();
    assert_eq!(column(&shown, "cores"), json!(["0-7", "0-7", "8-15", "8-15"]));
    let site = Site::usual("");
    write(site.path("newer.json"), r#"{"gresky_capture": 2}"#);
    site.run("topology --sysroot newer.json").assert_refused("needs a newer gresky");
}

#[test]
fn this_machine_can_be_read_and_captured() {
    let site = Site::usual("");
    write(site.path("here.json"), gresky(&["capture"]).stdout);
    assert_eq!(
        site.run("topology --sysroot here.json --format json").json(),
        gresky(&["topology", "--format", "json"]).json()
    );
}
