//! On a mock cluster: a job's memory limit, a file system with no locks, and Slurm's commands.

use super::cli::{crumple_in, json};
use std::fs::{create_dir_all, read_to_string, write};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder, and the library in it to preload.
fn node() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("cluster.so").display().to_string();
    let flags = ["-shared", "-fPIC", "-o", &library, &format!("{ROOT}/tests/cluster.c"), "-ldl"];
    assert!(Command::new("cc").args(flags).status().unwrap().success());
    (folder, library)
}

#[test]
fn a_scene_over_the_jobs_memory_limit_is_refused() {
    let (folder, library) = node();
    let (folder, groups) = (folder.path(), folder.path().join("groups"));
    write(folder.join("cgroup"), "0::/job/step\n").unwrap();
    write(folder.join("mountinfo"), format!("30 1 0:26 / {} rw - cgroup2 cgroup2 rw\n", groups.display())).unwrap();
    for (group, limit) in [("job", "104857600"), ("job/step", "max")] {
        create_dir_all(groups.join(group)).unwrap();
        for (name, text) in [("max", limit), ("current", "0"), ("stat", "anon 0\n"), ("swap.current", "0")] {
            write(groups.join(group).join(format!("memory.{name}")), text).unwrap();
        }
    }
    write(groups.join("cgroup.controllers"), "memory").unwrap();
    let (status, _, error) = crumple_in(folder, &[("LD_PRELOAD", &library)], "run million-boxes --backend cpu");
    assert!(status == 2 && error.contains("100 MiB is free"), "{error}");
}

#[test]
fn shards_share_a_folder_where_locks_are_refused() {
    let (folder, library) = node();
    let run = |arguments: &str| json(crumple_in(folder.path(), &[("LD_PRELOAD", &library)], arguments));
    let sweep = "sweep box-drop --backend cpu --vary world.duration=[0.01,0.02] --json";
    (1..=2).for_each(|shard| drop(run(&format!("{sweep} --out out --shard {shard}/2"))));
    assert_eq!(run("merge out --json"), run(sweep));
    run("run box-drop --backend cpu --set world.duration=0.01 --out run --checkpoint a.ckpt --export a.pvd --json");
}

#[test]
fn a_shard_gets_its_cores_and_its_own_gpu() {
    let folder = tempfile::tempdir().unwrap();
    let sbatch = r#"echo "$@" >>submitted; while [ "$1" != /dev/stdin ]; do shift; done; shift; cat >job
        SLURM_ARRAY_TASK_ID=2 SLURM_ARRAY_TASK_COUNT=4 SLURM_CPUS_PER_TASK=8 CUDA_VISIBLE_DEVICES=3 sh job "$@""#;
    let programs = [
        ("sbatch", sbatch),
        ("nvidia-smi", r#"[ "$3" = --id=3 ] && echo 00000000:3B:00.0"#),
        ("crumple", r#"echo "$CRUMPLE_PCI_BUS_ID $*" >>ran"#),
    ];
    for (name, text) in programs {
        write(folder.path().join(name), format!("#!/bin/sh\n{text}\n")).unwrap();
        std::fs::set_permissions(folder.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut script = Command::new(format!("{ROOT}/scripts/slurm-sweep"));
    script.env("PATH", format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap())).env_remove("CRUMPLE");
    assert!(
        script
            .args("--cores 8 --gpu 4 grid stunt --seeds 4".split(' '))
            .current_dir(&folder)
            .status()
            .unwrap()
            .success()
    );
    let [submitted, ran] = ["submitted", "ran"].map(|name| read_to_string(folder.path().join(name)).unwrap());
    assert!(submitted.lines().next().unwrap().contains("--cpus-per-task=8 --gres=gpu:1"), "{submitted}");
    assert!(ran.starts_with("00000000:3B:00.0 sweep stunt --seeds 4 --out grid --shard 2/4 --threads 8\n"), "{ran}");
    // A card that is not there is an error, and no other is taken in its place.
    let (status, _, error) =
        crumple_in(folder.path(), &[("CRUMPLE_PCI_BUS_ID", "ffff:ff:1f.7")], "run box-drop --backend gpu");
    assert!(status != 0 && error.contains("no GPU adapter"), "{error}");
}
