//! The free count against the one-GPU jobs that real Slurm starts.

use fastrand::Rng;
use serde_json::Value;

use crate::support::cluster::Cluster;
use crate::support::sandbox::RELEASES;
use crate::support::{column, live};

const BUCKETS: [&str; 9] =
    ["free", "used", "shared", "stranded", "reserved", "planned", "powered_down", "offline", "not_open"];

/// Each type alone, and then all together. `options` are for salloc.
#[track_caller]
fn assert_true(cluster: &Cluster, user: &str, options: &str) -> Value {
    let ours = cluster.json(user, "gpus");
    let started = |gres: &str| cluster.run(user, &format!("/run/lab/probe {gres} {options}")).parse::<u64>().unwrap();
    let state = || {
        cluster.run(user, "gresky gpus; scontrol -o show res; squeue -a -O jobid,username,state,nodelist,tres-alloc:90")
    };
    for row in ours["types"].as_array().unwrap().iter().chain([&ours]) {
        assert_eq!(BUCKETS.iter().map(|bucket| row[bucket].as_u64().unwrap()).sum::<u64>(), row["total"]);
        let gres = row["type"]
            .as_str()
            .filter(|model| *model != "gpu")
            .map_or("gpu".to_owned(), |model| format!("gpu:{model}"));
        assert_eq!(row["free"], started(&gres), "{gres} for {user}\n{}", state());
    }
    ours
}

fn counts(row: &Value) -> String {
    BUCKETS
        .iter()
        .filter(|bucket| row[**bucket] != 0)
        .map(|bucket| format!("{} {bucket}", row[bucket]))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
#[ignore = "needs real Slurm"]
fn a_busy_day() {
    for (_, version) in RELEASES {
        let cluster = live::up(
            version,
            &[
                "NodeName=p01 Port=17101 Sockets=2 CoresPerSocket=8 RealMemory=256000 Gres=gpu:h200:4 State=CLOUD",
                "NodeName=f01 Port=17102 Sockets=2 CoresPerSocket=8 RealMemory=256000 Gres=gpu:h200:4 State=FUTURE",
                "PartitionName=cloud Nodes=p01,f01 MaxTime=1-0 SuspendTime=600",
                "SuspendProgram=/bin/true",
                "ResumeProgram=/bin/true",
                "SuspendExcNodes=a[01-02],h[01-03],m01,s01,c01",
            ],
        );
        cluster.run(
            "root",
            "scontrol create reservation=course nodes=m01 users=carol starttime=now duration=600; \
            scontrol create reservation=service nodes=s01 users=root flags=maint starttime=now+5hours duration=60",
        );
        for (user, options) in [
            ("alice", "-w a01,a02 -N2 --gpus-per-node=a6000:1"),
            ("alice", "-w a01 --gres=gpu:1 -c31"),
            ("bob", "-J 'a|b c' -w a02 --gpus=2 -o 'log-%x-%4j-%u-%N-%%.out' -e '%A_%a.err'"),
            ("bob", "-J \"$(printf 'line1\\nline2\\033[31m')\" -w h01 --gres=gpu:h200:1 --mem=0"),
            ("carol", "-w m01 --reservation=course --gres=gpu:1g.10gb:1"),
            ("dave", "-J 'x JobState=FAILED' -w s01 --gres=shard:2"),
            ("dave", "-J größe-训练 -p cpu -w c01"),
            ("dave", "-w a02 --array=1-6%1 --gres=gpu:1 -o 'sweep-%A_%3a.out'"),
        ] {
            cluster.start(user, options);
        }
        let waiting = cluster.submit("alice", "-p gpu_h200,priority --gres=gpu:h200:4");
        cluster.wait_until("it is planned", || cluster.field(&waiting, "SchedNodes") == "h01");
        cluster.submit("bob", "-H -n2 --gpus-per-task=2");
        let off = if version == "22.05" { "" } else { "4 powered_down, " };
        let ours = assert_true(&cluster, "bob", "-x p01");
        assert_eq!(counts(&ours), format!("5 free, 8 used, 1 shared, 9 stranded, 4 reserved, {off}8 offline"));
        assert_eq!(assert_true(&cluster, "carol", "-x p01")["free"], 9);
        let row = |model: &str| ours["types"].as_array().unwrap().iter().find(|row| row["type"] == model).unwrap();
        assert!((17_000..=18_000).contains(&row("l40s")["free_for_seconds"].as_i64().unwrap()));
        assert!((3400..=3600).contains(&row("h200")["next_back_seconds"].as_i64().unwrap()));
        assert_eq!(cluster.json("bob", "free --time 10h")["free"], 4);
        assert_eq!(cluster.run("bob", "/run/lab/probe gpu -x p01 -t 600"), "4");

        let noisy = "SQUEUE_USERS=root SQUEUE_STATES=F SQUEUE_ARRAY=1 SQUEUE_FORMAT=%i SQUEUE_PARTITION=cpu gresky";
        assert_eq!(cluster.run("bob", &format!("{noisy} users")), cluster.run("bob", "gresky users"));
        let users = &cluster.json("bob", "users")["rows"];
        assert_eq!(
            [column(users, "user"), column(users, "gpus"), column(users, "shards")],
            ["alice bob dave carol", "3 3 1 1", "0 0 2 0"]
        );
        let jobs = cluster.json("bob", "jobs --all");
        for job in jobs["rows"].as_array().unwrap().iter().filter(|job| job["state"] == "RUNNING") {
            for path in [&job["stdout"], &job["stderr"]] {
                cluster.wait_until(&path.to_string(), || {
                    cluster.path(&path.as_str().unwrap()["/run/lab/".len()..]).exists()
                });
            }
        }
        let table = cluster.run("bob", "gresky jobs --all");
        assert!(table.lines().count() == 12 && !table.contains('\x1b'), "{table}");
        let metrics = cluster.run("bob", "gresky gpus --format prometheus -o gpus.prom; cat gpus.prom");
        assert!(
            metrics.contains("gresky_gpus{cluster=\"lab\",type=\"a6000\",kind=\"whole\",bucket=\"stranded\"} 6\n"),
            "{metrics}"
        );
    }
}

/// These nodes have no slurmd of their own. They share one that answers the controller, and allocations need no more.
#[test]
#[ignore = "needs real Slurm"]
fn twelve_traps_with_and_without_gpus_in_accounting() {
    for ((_, version), tres) in RELEASES.into_iter().flat_map(|release| [(release, "gres/gpu"), (release, "cpu")]) {
        let mut lines = vec![
            format!("AccountingStorageTRES={tres}"),
            "PartitionName=both Nodes=t01,t[10-11]".into(),
            "SlurmdTimeout=15".into(),
        ];
        for number in 1..=12 {
            let gres = [(10, "a100-sxm4-80gb:4"), (11, "a100:2,gpu:1g.10gb:2")]
                .iter()
                .find(|(own, _)| *own == number)
                .map_or("a100:4", |(_, gres)| gres);
            let rule = [(9, "State=DOWN"), (12, "AllowAccounts=vision")]
                .iter()
                .find(|(own, _)| *own == number)
                .map_or("", |(_, rule)| rule);
            let port = if number == 5 { 17099 } else { 17008 };
            lines.push(format!(
                "NodeName=t{number:02} NodeAddr=c01 Port={port} CPUs=64 RealMemory=256000 Gres=gpu:{gres}"
            ));
            lines.push(format!("PartitionName=p{number:02} Nodes=t{number:02} {rule}"));
        }
        let cluster = live::up(version, &lines);
        cluster.run("root", "scontrol update nodename=a[01-02],h01,m01,s01 state=drain reason=spare");
        cluster.wait_until("the nodes answer", || {
            cluster
                .run("root", "sinfo -hN -p scavenge -n t[01-12] -o %t")
                .lines()
                .filter(|state| *state == "idle")
                .count()
                == 11
        });
        for (node, options) in [(1, ""), (3, ""), (7, "-c64"), (8, "--mem=0"), (10, ""), (11, "")] {
            cluster.run("alice", &format!("salloc -Q --no-shell -I -p p{node:02} --gres=gpu:1 {options}"));
        }
        cluster.run(
            "root",
            "scontrol update nodename=t[02-03] state=drain reason=x; scontrol update nodename=t04 state=down reason=x; \
            scontrol create reservation=theirs nodes=t06 users=alice starttime=now duration=60; \
            scontrol update nodename=t05 state=down reason=x; scontrol update nodename=t05 state=resume; \
            scontrol show node t05 | grep IDLE.NOT_RESPONDING; scontrol update partition=scavenge nodes=c01",
        );
        assert_eq!(assert_true(&cluster, "carol", "")["free"], 9);
        let traps = cluster.json("carol", "gpus -u -p p01,p02,p03,p04,p05,p06,p07,p08,p09,p10,p11,p12,both");
        assert_eq!(counts(&traps), "9 free, 6 used, 6 stranded, 4 reserved, 15 offline, 8 not_open");
        assert_eq!([&traps["users"][0]["gpus"], &traps["users"][0]["types"]["a100-sxm4-80gb"]], [6, 1]);
    }
}

/// `GRESKY_STATES=10-19` picks other seeds.
#[test]
#[ignore = "needs real Slurm"]
fn random_states() {
    let seeds = std::env::var("GRESKY_STATES").unwrap_or("0-3".to_owned());
    let (first, last) = seeds.split_once('-').unwrap();
    for seed in first.parse().unwrap()..=last.parse::<u64>().unwrap() {
        let (mut rng, (_, version)) = (Rng::with_seed(seed), RELEASES[seed as usize % 2]);
        let cluster = live::up(version, &[""; 0]);
        let mut steps =
            vec![("root", "scontrol update nodename=h02 state=resume; scontrol delete partition=scavenge".to_owned())];
        let mut pick = |choices: &str| rng.choice(choices.split('|').collect::<Vec<_>>()).unwrap().to_owned();
        for _ in 0..9 {
            let (user, node) = (
                ["alice", "bob", "carol", "dave"][pick("0|1|2|3").parse::<usize>().unwrap()],
                pick("a01|a02|h01|h02|m01|s01|s01"),
            );
            let gres = pick(if node == "s01" { "shard:1|shard:3|gpu:1" } else { "gpu:1|gpu:1|gpu:2|none" });
            let size =
                pick("-c1|-c1|-c2|-c13|-c14|-c29|--mem=125000|--mem=253000|--mem=509000|--exclusive|--exclusive=user");
            steps.push((user, format!("salloc -Q --no-shell -I -w {node} --gres={gres} {size} || true")));
        }
        for number in 0..4 {
            let (node, partition, cap) =
                (pick("a01|a02|h01|h02|m01|s01"), pick("gpu|gpu_h200|priority|cpu"), pick("1|2|3|5|8"));
            let reserve = format!("scontrol create reservation=r{number} nodes={node} duration=60 flags=ignore_jobs");
            let limit = pick(&format!("gres/gpu={cap}|gres/gpu:a6000={cap}|cpu=1{cap}|mem=20G"));
            let changes = [
                format!("scontrol update nodename={node} state=drain reason=test"),
                format!(
                    "{reserve} starttime={} {}",
                    pick("now|now|now+5minutes|now+2hours"),
                    pick("users=bob|users=-carol|accounts=science|accounts=chem|groups=dave")
                ),
                format!("{reserve} starttime=now users=alice"),
                format!(
                    "scontrol update partition={partition} {}",
                    pick(
                        "state=down|state=drain|AllowAccounts=science|DenyAccounts=physics|AllowGroups=carol|MaxTime=5|ReqResv=YES|OverSubscribe=EXCLUSIVE|ExclusiveUser=YES|AllowQos=normal"
                    )
                ),
                format!(
                    "sacctmgr -i modify {} set GrpTRES={limit}",
                    pick("account science|account physics|account vision|user bob|user carol")
                ),
                format!(
                    "sacctmgr -i modify qos normal set {}={limit}",
                    pick("MaxTRESPerUser|MaxTRESPerAccount|GrpTRES")
                ),
                format!(
                    "sacctmgr -i modify {} set {}={cap}",
                    pick("qos normal|account science|user alice"),
                    pick("MaxJobs|GrpJobs|MaxSubmitJobs")
                ),
                format!(
                    "sacctmgr -i add qos extra MaxTRESPerUser={limit}; sacctmgr -i modify user bob,carol set qos+=extra"
                ),
                format!(
                    "sacctmgr -i add qos capped MaxTRESPerUser={limit}; sleep 0.5; scontrol update partition={partition} qos=capped"
                ),
            ];
            steps.push(("root", format!("{} || true", changes[pick("0|1|2|3|4|5|6|7|8").parse::<usize>().unwrap()])));
        }
        for (whom, step) in &steps {
            println!("seed {seed}, Slurm {version}, {whom}: {step}");
            cluster.try_run(whom, step);
        }
        cluster.run("root", "sleep 1");
        for user in ["bob", ["alice", "carol", "dave"][seed as usize % 3]] {
            assert_true(&cluster, user, "");
        }
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn what_private_data_hides_is_said() {
    for (_, version) in RELEASES {
        let cluster = live::up(version, &["PrivateData=jobs,reservations,usage,users"]);
        cluster.run("root", "scontrol create reservation=course nodes=m01 users=carol starttime=now duration=600");
        cluster.start("alice", "-w a01 --gres=gpu:3");
        cluster
            .wait_until("the node has its flag", || cluster.run("root", "scontrol show node m01").contains("RESERVED"));
        assert_eq!(assert_true(&cluster, "bob", "")["used"], 3);
        let said = cluster.try_run("bob", "gresky").stderr;
        assert!(said.contains("PrivateData=jobs") && said.contains("PrivateData=reservations"), "{said}");
        drop(cluster);
        let cluster = live::up(version, &["PrivateData=nodes"]);
        cluster.try_run("bob", "gresky free").assert_refused("PrivateData");
        cluster.submit("bob", "");
        assert_eq!(cluster.json("bob", "jobs")["rows"][0]["job_id"], "1");
    }
}

#[test]
#[ignore = "needs real Slurm"]
fn a_cluster_with_no_accounting() {
    for (_, version) in RELEASES {
        let none = [
            "AccountingStorageType=accounting_storage/none",
            "AccountingStorageEnforce=",
            "AccountingStorageTRES=cpu",
            "AccountingStoreFlags=",
        ];
        let cluster = live::up(version, &none);
        cluster.start("alice", "-w a01 --gpus-per-task=2 -n2");
        cluster.start("carol", "-w h01 --exclusive");
        let ours = cluster.json("bob", "gpus --users");
        assert_eq!([column(&ours["users"], "gpus"), counts(&ours)], ["4 4", "19 free, 8 used, 8 offline"]);
        assert_eq!(
            cluster.run("bob", "n=0; while salloc -Q --no-shell -I --gres=gpu:1; do n=$((n + 1)); done; echo $n"),
            "19"
        );
    }
}
