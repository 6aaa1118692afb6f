//! `crumple view`: the real window, on a virtual X server, worked with xdotool. `scripts/test` installs both.

use crate::cli::{crumple_in, json};
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const RIG: &str = "# My rig
[world]
duration = 0.1

[rider]
mass = \"150 kg\"
position = [0, 1.61, 0.45]
velocity = [20, -8.6, 0]

[[pile]]
size = 0.3
count = [6, 3, 3]
";
/// A test gives up on the window after this long. It does not time it.
const PATIENCE: Duration = Duration::from_secs(120);
/// In pixels, the left, top, width and height of a part of the scene's picture that has no caption,
/// even if the tool bar wraps.
const SCENE: [usize; 4] = [360, 120, 200, 230];

/// Ends with the test, whatever its outcome.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Desktop {
    viewer: Process,
    _server: Process,
    display: String,
    window: String,
    folder: TempDir,
}

#[track_caller]
fn until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match look() {
            Some(found) => return found,
            None => assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Whether more than a few pixels differ.
fn differ(a: &[u8], b: &[u8]) -> bool {
    a.iter().zip(b).filter(|(a, b)| a.abs_diff(**b) > 8).count() > a.len() / 2000
}

impl Desktop {
    fn open(flags: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("rig.toml"), RIG).unwrap();
        // It stands in for the system's file dialog, and chooses the file that `answer` names.
        let dialog = folder.path().join("zenity");
        std::fs::write(&dialog, "#!/bin/sh\nread name < answer; echo \"$PWD/$name\"\n").unwrap();
        std::fs::set_permissions(dialog, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -noreset -nolisten tcp -screen 0 1000x700x24 -fbdir".split(' ')).arg(folder.path());
        let mut server =
            Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is not installed"));
        let display =
            format!(":{}", BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap());
        let mut viewer = Command::new(env!("CARGO_BIN_EXE_crumple"));
        viewer
            .current_dir(&folder)
            .env("DISPLAY", &display)
            .env("WINIT_X11_SCALE_FACTOR", "1")
            .env("PATH", folder.path())
            .env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/no-bus", folder.path().display()))
            .env_remove("WAYLAND_DISPLAY");
        let viewer = Process(
            viewer.args(["view", "rig.toml", "--json"]).args(flags.split(' ')).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let mut desktop = Self { viewer, _server: server, display, window: String::new(), folder };
        let find = || {
            Some(desktop.xdotool(&["search", "--onlyvisible", "--name", "rig.toml"])).filter(|found| !found.is_empty())
        };
        desktop.window = until("the window opens", find);
        desktop.xdotool(&["windowfocus", "--sync", &desktop.window]);
        desktop
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").env("DISPLAY", &self.display).args(arguments).output();
        String::from_utf8(output.expect("xdotool is not installed").stdout).unwrap().trim().to_owned()
    }

    fn press(&self, key: &str) {
        self.xdotool(&["key", key]);
    }

    /// Finds a key's field, and types over its value.
    fn type_in(&self, key: &str, text: &str) {
        self.press("ctrl+f");
        self.xdotool(&["type", key]);
        self.press("Return");
        self.xdotool(&["type", text]);
    }

    fn enter(&self, key: &str, text: &str) {
        self.type_in(key, text);
        self.press("Return");
    }

    #[track_caller]
    fn wait_for(&self, title: &str) {
        until(&format!("the title is `{title}`"), || {
            self.xdotool(&["getwindowname", &self.window]).starts_with(title).then_some(())
        });
    }

    /// The server keeps its screen in a file in X's window dump format.
    fn pixels(&self, [left, top, width, height]: [usize; 4]) -> Vec<u8> {
        let dump = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let word = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let rows = dump[word(0) + 12 * word(19)..].chunks(word(12)).skip(top).take(height);
        rows.flat_map(|row| &row[4 * left..4 * (left + width)]).copied().collect()
    }

    /// The scene, once it has stayed the same for a second.
    fn still(&self) -> Vec<u8> {
        until("the picture stops", || {
            let first = self.pixels(SCENE);
            std::thread::sleep(Duration::from_secs(1));
            let is_drawn = differ(&first, &first[4 * 30..]);
            (is_drawn && first == self.pixels(SCENE)).then_some(first)
        })
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("rig.toml")
    }

    fn quit(&mut self, keys: &str) -> Value {
        self.press(keys);
        assert!(until("the window closes", || self.viewer.0.try_wait().unwrap()).success());
        let mut out = String::new();
        self.viewer.0.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        serde_json::from_str(&out).unwrap()
    }

    fn run(&self, flags: &str) -> Value {
        json(crumple_in(self.folder.path(), &[], &format!("run rig.toml --json {flags}")))
    }
}

#[test]
fn the_picture_moves_pauses_and_resets_and_an_edited_field_changes_the_run() {
    // So slow that it is still playing when it is paused.
    let mut desktop = Desktop::open("--paused --slow 2000");
    desktop.wait_for("rig.toml (ready)");
    let first = desktop.still();

    desktop.press("space");
    desktop.wait_for("rig.toml (playing)");
    until("the picture moves", || differ(&first, &desktop.pixels(SCENE)).then_some(()));
    desktop.press("space");
    desktop.wait_for("rig.toml (paused)");
    let paused = desktop.still();
    assert!(differ(&first, &paused) && paused == desktop.still());

    desktop.press("r");
    desktop.wait_for("rig.toml (ready)");
    until("the first frame is back", || (!differ(&first, &desktop.pixels(SCENE))).then_some(()));

    // A wrong value is held in its field, and the scene stays.
    desktop.enter("rider.mass", "3 furlongs");
    desktop.wait_for("rig.toml* (ready)");
    assert!(!differ(&first, &desktop.still()));
    desktop.enter("rider.mass", "200 lb");
    desktop.press("shift+Right");
    desktop.wait_for("rig.toml* (paused)");

    desktop.press("ctrl+q");
    desktop.wait_for("rig.toml* (quit without saving?)");
    desktop.press("Escape");
    desktop.wait_for("rig.toml* (paused)");
    desktop.press("ctrl+q");
    let shown = desktop.quit("ctrl+d");
    let duration = format!("--set world.duration={}", shown["time"]);
    assert_eq!(shown["steps"], 100);
    assert_eq!(shown["state_hash"], desktop.run(&format!("{duration} --set rider.mass=200lb"))["state_hash"]);
    assert_ne!(shown["tracked"]["rider"]["velocity"], desktop.run(&duration)["tracked"]["rider"]["velocity"]);
}

#[test]
fn on_the_gpu_it_plays_at_once_through_resizing_and_saves_and_reloads_its_file() {
    let mut desktop = Desktop::open("--backend gpu");
    for [width, height] in [["500", "330"], ["990", "690"], ["1", "1"], ["920", "644"]] {
        desktop.xdotool(&["windowsize", &desktop.window, width, height, "sleep", "0.3"]);
    }
    desktop.wait_for("rig.toml (finished)");
    desktop.xdotool(&["windowunmap", "--sync", &desktop.window, "windowmap", "--sync", &desktop.window]);
    desktop.xdotool(&["windowfocus", "--sync", &desktop.window]);

    desktop.enter("pile count", "4, 3, 3");
    desktop.wait_for("rig.toml* (finished)");
    // What is typed but not yet entered is saved too.
    desktop.type_in("rider.mass", "90 kg");
    desktop.press("ctrl+s");
    desktop.wait_for("rig.toml (finished)");
    let saved = std::fs::read_to_string(desktop.path()).unwrap();
    assert_eq!(saved, RIG.replace("[6, 3, 3]", "[4, 3, 3]").replace("150 kg", "90 kg"));

    let before = desktop.still();
    std::fs::write(desktop.path(), saved.replace("[20, -8.6, 0]", "[1, -3, 0]")).unwrap();
    until("the scene changes", || differ(&before, &desktop.pixels(SCENE)).then_some(()));
    desktop.still();
    desktop.wait_for("rig.toml (finished)");
    let shown = desktop.quit("ctrl+q");
    assert_eq!((&shown["backend"], &shown["bodies"]), (&"gpu".into(), &37.into()));
    assert_eq!(shown["state_hash"], desktop.run("--backend gpu")["state_hash"]);
}

#[test]
fn a_throw_and_a_charge_make_it_another_run_until_it_is_reset() {
    let mut desktop = Desktop::open("--paused --slow 20");
    desktop.wait_for("rig.toml (ready)");
    desktop.press("p");
    desktop.still();
    // The camera follows the rider, so it is in the middle of the window.
    for (tool, deed) in [("g", "mousedown 1 sleep 0.5 mousemove 460 200 sleep 0.5 mouseup 1"), ("b", "click 1")] {
        desktop.press(tool);
        desktop.xdotool(&Vec::from_iter("mousemove 460 335 sleep 0.3".split(' ').chain(deed.split(' '))));
        desktop.wait_for("rig.toml (playing), changed by hand");
        desktop.press("r");
        desktop.wait_for("rig.toml (ready) - ");
    }
    desktop.press("space");
    desktop.wait_for("rig.toml (finished) - ");
    let shown = desktop.quit("ctrl+q");
    assert_eq!(
        (&shown["state_hash"], &shown["warnings"]),
        (&desktop.run("--backend cpu")["state_hash"], &serde_json::json!([]))
    );
}

#[test]
fn the_file_dialog_saves_a_copy_and_opens_a_recording_which_plays_and_winds_back() {
    let mut desktop = Desktop::open("--paused");
    let recorded = desktop.run("--record rig.rec --fps 100");
    desktop.wait_for("rig.toml (ready)");
    for (keys, name) in [("ctrl+shift+s", "copy.toml"), ("ctrl+o", "rig.rec")] {
        std::fs::write(desktop.folder.path().join("answer"), name).unwrap();
        desktop.press(keys);
        desktop.wait_for(&format!("{name} (ready)"));
    }
    assert_eq!(std::fs::read_to_string(desktop.folder.path().join("copy.toml")).unwrap(), RIG);
    let first = desktop.still();
    desktop.press("space");
    desktop.wait_for("rig.rec (finished)");
    assert!(differ(&first, &desktop.still()));
    desktop.press("Left");
    desktop.wait_for("rig.rec (paused)");
    desktop.press("r");
    until("the first frame is back", || (!differ(&first, &desktop.pixels(SCENE))).then_some(()));
    assert_eq!(desktop.quit("ctrl+q"), recorded);
}

#[test]
fn with_no_display_it_points_to_render() {
    let nothing = [("DISPLAY", ""), ("WAYLAND_DISPLAY", ""), ("WAYLAND_SOCKET", "")];
    let (status, _, err) = crumple_in(&std::env::temp_dir(), &nothing, "view stunt");
    assert!(status == 1 && err.contains("no display") && err.contains("crumple render"), "{err}");
    let (status, _, err) = crumple_in(&std::env::temp_dir(), &nothing, "view stunt --set rider.mass=-1");
    assert!(status == 2 && err.contains("--set rider.mass=-1"), "{err}");
}
