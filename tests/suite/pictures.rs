//! `crumple render`. The tests look for what a picture shows, and never for exact pixels.

use crate::cli::{crumple_in, json};
use crate::near;
use std::io::BufReader;
use std::path::Path;
use tempfile::TempDir;

/// Square on and from afar, so that lengths in the picture are in proportion.
const SQUARE_ON: &str = "--camera 0,0 --look-at start --plain --size 640x360";

type Pixel = [u8; 3];

pub(crate) struct Picture {
    width: usize,
    pub pixels: Vec<Pixel>,
}

fn is_rider([red, _, blue]: Pixel) -> bool {
    red < 30 && blue > 60
}

fn is_cardboard([red, _, blue]: Pixel) -> bool {
    i32::from(red) - i32::from(blue) > 30
}

fn is_crushing([red, _, blue]: Pixel) -> bool {
    red > 70 && blue < 10
}

impl Picture {
    pub(crate) fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(BufReader::new(std::fs::File::open(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    /// The left, right, top and bottom edges of the pixels that pass.
    fn edges(&self, passes: impl Fn(Pixel) -> bool) -> [f64; 4] {
        let places = || (0..self.pixels.len()).filter(|at| passes(self.pixels[*at]));
        let (across, down) = (|| places().map(|at| at % self.width), || places().map(|at| at / self.width));
        [across().min(), across().max().map(|x| x + 1), down().min(), down().max().map(|y| y + 1)]
            .map(|edge| edge.unwrap() as f64)
    }

    fn count(&self, passes: impl Fn(Pixel) -> bool) -> usize {
        self.pixels.iter().filter(|pixel| passes(**pixel)).count()
    }

    /// At shares of the width and height.
    fn at(&self, across: f64, down: f64) -> Pixel {
        let row = (down * (self.pixels.len() / self.width) as f64) as usize;
        self.pixels[row * self.width + (across * self.width as f64) as usize]
    }
}

pub(crate) fn folder_with(toml: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.toml"), toml).unwrap();
    folder
}

fn picture(folder: &TempDir, flags: &str) -> Picture {
    json(crumple_in(folder.path(), &[], &format!("render a.toml --out a.png --json {flags}")));
    Picture::read(&folder.path().join("a.png"))
}

/// A thin rider flies over a thin rule, 10 m long.
const FLIGHT: &str = "world = { duration = 1, gravity = 0, ground = false }
    body = [{ size = [10, 0.5, 0.01], position = [5, 0, 0] }]
    rider = { mass = 80, size = [2, 1, 0.01], position = [1, 2, 0], velocity = [8, -1, 0] }";

#[test]
fn the_rider_is_where_the_simulation_says() {
    let folder = folder_with(FLIGHT);
    for (backend, time) in [("cpu", 0.25), ("gpu", 0.7)] {
        let picture = picture(&folder, &format!("{SQUARE_ON} --backend {backend} --time {time}"));
        let (rule, rider) = (picture.edges(is_cardboard), picture.edges(is_rider));
        let metre = (rule[1] - rule[0]) / 10.0;
        near((0.5 * (rider[0] + rider[1]) - rule[0]) / metre, 1.0 + 8.0 * time, 0.03);
        near(0.5 * (rule[2] + rule[3] - rider[2] - rider[3]) / metre, 2.0 - time, 0.03);
        near((rider[1] - rider[0]) / metre, 2.0, 0.05);
    }
}

#[test]
fn by_default_the_picture_is_of_the_end_with_the_rider_in_its_middle() {
    let picture = picture(&folder_with(FLIGHT), "--camera 0,0");
    assert_eq!((picture.width, picture.pixels.len()), (1280, 1280 * 720));
    assert!(is_rider(picture.at(0.5, 0.5)) && is_rider(picture.at(0.5, 0.53)) && !is_rider(picture.at(0.5, 0.35)));
    // At the end the rule's far end is under the rider's.
    near(picture.edges(is_cardboard)[1], picture.edges(is_rider)[1], 2.0);
}

#[test]
fn a_crushed_box_is_shorter_by_what_it_has_lost() {
    let folder = folder_with(
        "world = { duration = 0.08, rotation = false }
        body = [{ name = 'box', size = 0.4 }, { size = [0.4, 0.1, 0.4], material = 'wood', mass = 40, position = [0, 0.451, 0], velocity = [0, -3, 0] }]",
    );
    let size = json(crumple_in(folder.path(), &[], "run a.toml --json"))["tracked"]["box"]["size"][1].as_f64().unwrap();
    assert!(size < 0.3);
    let start = picture(&folder, &format!("{SQUARE_ON} --time 0"));
    let (before, after) = (start.edges(is_cardboard), picture(&folder, SQUARE_ON).edges(is_crushing));
    near((after[3] - after[2]) / (before[3] - before[2]), size / 0.4, 0.02);
    assert_eq!(start.count(is_crushing), 0);
}

#[test]
fn a_blast_shows_its_charge_and_a_front_that_a_wall_stops() {
    let folder = folder_with(
        "world = { duration = 0.006, gravity = 0, ground = false }
        explosion = [{ position = [0, 0, 0], law = 'kinney-graham', tnt = 0.001 }]
        body = [{ size = [0.1, 5, 5], position = [1, 0, 0], material = 'wood', fixed = true }]",
    );
    let picture = picture(&folder, SQUARE_ON);
    let [left, right, top, bottom] = picture.edges(|[red, green, _]| green.saturating_sub(red) > 30);
    let charge = picture.edges(|[red, green, _]| red.saturating_sub(green) > 60);
    let (centre, radius) = (charge[0].midpoint(charge[1]), 0.5 * (bottom - top));
    near((centre - left) / radius, 1.0, 0.06);
    near((right - centre) / radius, 0.95 / (340.0 * 0.006), 0.1);
}

#[test]
fn a_sphere_is_round_and_smooth_and_its_shadow_is_on_the_ground_alone() {
    let folder = folder_with("world = { duration = 1 }\nbody = [{ radius = 0.5, position = [0, 2, 0] }]");
    let flags = "--camera top --look-at start --plain --size 400x400 --time 0 --zoom 0.25";
    let alone = picture(&folder, &format!("{flags} --set world.ground=false --colour sleep"));
    let is_yellow = |[red, _, blue]: Pixel| red > blue;
    let [left, right, top, bottom] = alone.edges(is_yellow);
    near(alone.count(is_yellow) as f64 / ((right - left) * (bottom - top)), std::f64::consts::FRAC_PI_4, 0.03);
    assert!(alone.count(|[_, _, blue]| (100..210).contains(&blue)) > 50, "its outline has no blended pixels");

    // The sun is 53 degrees up, so the shadow is an ellipse of 1.25 times the disc's area.
    let is_shadow = |[red, green, blue]: Pixel| red.abs_diff(blue) < 3 && green < 200;
    let grounded = picture(&folder, &format!("{flags} --colour sleep"));
    let distance = 4.0 * (0.5 + 1.12 * 0.5 / 0.3);
    let metre = 200.0 / (0.3 * (distance + 2.0));
    near(grounded.count(is_shadow) as f64 / (metre * metre), 1.25 * std::f64::consts::PI * 0.25, 0.1);
    assert_eq!(alone.count(is_shadow), 0);
}

#[test]
fn colours_rise_with_load_and_speed_and_tell_sleepers_from_the_awake() {
    let folder = folder_with(
        "world = { duration = 0.01 }
        pile = [{ size = 0.3, count = [1, 10, 1], origin = [-0.45, 0, 0] }]
        body = [{ size = [0.3, 3, 0.3], material = 'wood', position = [0.3, 1.501, 0.15], velocity = [0, 0.2, 0] }]",
    );
    let light = |pixel: Pixel| i32::from(pixel[1]);
    for backend in ["cpu", "gpu"] {
        let [load, speed, sleep] = ["load", "speed", "sleep"]
            .map(|by| picture(&folder, &format!("{SQUARE_ON} --backend {backend} --colour {by}")));
        let (column, post) = (0.5 - 0.047, 0.5 + 0.047);
        assert!(light(load.at(column, 0.89)) > light(load.at(column, 0.11)) + 30);
        assert!(light(speed.at(post, 0.45)) > light(speed.at(column, 0.45)) + 60);
        assert!(is_cardboard(sleep.at(post, 0.45)) && !is_cardboard(sleep.at(column, 0.45)));
    }
}

/// The rider hangs in a hollow, behind a wall of boxes.
const HIDDEN: &str = "world = { duration = 0.01, gravity = 0 }
    pile = [{ size = 0.5, count = [6, 4, 1], origin = [-1.5, 0, 0.5] }, { size = 0.5, count = [6, 4, 1], origin = [-1.5, 0, -1] }]
    rider = { mass = 80, size = 0.6, position = [0, 1, 0], velocity = [0, 0, 0] }";

#[test]
fn a_cutaway_shows_the_rider_from_either_side_and_keeps_what_is_behind() {
    let folder = folder_with(HIDDEN);
    for turn in [10, 190] {
        let [whole, cut] =
            ["", " --cutaway"].map(|flag| picture(&folder, &format!("--camera {turn},5 --size 160x90 --plain{flag}")));
        assert!(whole.count(is_rider) == 0 && is_rider(cut.at(0.5, 0.5)) && is_cardboard(cut.at(0.65, 0.5)));
    }
}

#[test]
fn the_ground_hides_what_is_buried() {
    let folder =
        folder_with("world = { duration = 1 }\nbody = [{ size = [2, 2, 0.01], position = [0, 0, 0], fixed = true }]");
    let is_post = |[red, _, blue]: Pixel| red < 120 && blue < 130 && blue > red;
    let [buried, whole] = ["asphalt", "false"].map(|ground| {
        let flags = format!("--camera 0,1 --look-at start --plain --size 200x200 --time 0 --set world.ground={ground}");
        picture(&folder, &flags).count(is_post) as f64
    });
    near(buried / whole, 0.5, 0.03);
}

#[test]
fn in_natural_colours_the_ground_is_darker_at_the_foot_of_a_box_and_a_far_box_has_a_shadow() {
    let folder = folder_with(
        "world = { duration = 1 }
        body = [{ name = 'near', size = 1 }, { size = 6, material = 'wood', position = [0, 20, -60] }]",
    );
    // The sun is from -x and +z, so that side of the box is in no shadow.
    let above = picture(&folder, "--camera 0,60 --look-at near --plain --size 400x400 --time 0 --colour natural");
    let foot = above.edges(is_cardboard)[3] / 400.0;
    assert!(above.at(0.48, foot + 0.005)[1] + 12 < above.at(0.48, foot + 0.2)[1]);

    // The far box's shadow is 16 m to its right and 13 m behind it.
    let flags =
        "--camera 0,12 --look-at near --plain --size 400x300 --time 0 --zoom 0.6 --set body.1.position=[-16,20,-30]";
    let far = picture(&folder, &format!("{flags} --colour natural"));
    let top_half = Picture { pixels: far.pixels[..400 * 125].to_vec(), ..far };
    assert!(top_half.count(|[red, _, blue]| red < 175 && blue > red) > 200);
}

#[test]
fn the_forces_in_a_column_widen_downward_and_a_trail_follows_a_throw() {
    let folder = folder_with(
        "world = { duration = 0.5 }
        pile = [{ size = 0.3, count = [1, 9, 1], origin = [-2, 0, 0] }]
        body = [{ name = 'ball', radius = 0.05, position = [0, 1, 0], velocity = [4, 4, 0] }]",
    );
    let shown = picture(&folder, &format!("{SQUARE_ON} --forces --trail ball --zoom 0.7"));
    let is_force = |[red, green, blue]: Pixel| red > 170 && green < 100 && blue > green + 30;
    let [_, _, top, bottom] = shown.edges(is_force);
    let width = |share: f64| {
        let row = (top + share * (bottom - top)) as usize * shown.width;
        shown.pixels[row..row + shown.width].iter().filter(|pixel| is_force(**pixel)).count()
    };
    assert!(width(0.9) > width(0.1) && width(0.1) > 0);
    // It has gone 2 m along, and risen by v^2 / 2 g.
    let [left, right, top, bottom] = shown.edges(|[red, _, blue]| red < 70 && blue > 110);
    near((bottom - top - 2.0) / (right - left), 16.0 / (2.0 * 9.81) / 2.0, 0.03);
}

#[test]
fn an_mp4_is_tagged_as_bt709_and_has_the_colours_of_a_png() {
    let folder = folder_with(FLIGHT);
    let want = picture(&folder, "--camera 0,0 --size 160x90 --plain --time 0 --zoom 3").at(0.5, 0.5);
    json(crumple_in(
        folder.path(),
        &[],
        "render a.toml --json --camera 0,0 --size 160x90 --plain --time 0.04 --zoom 3 --out a.mp4",
    ));
    let decode = [
        "-i",
        "a.mp4",
        "-frames:v",
        "1",
        "-vf",
        "scale=in_color_matrix=bt709:flags=accurate_rnd+full_chroma_int",
        "-pix_fmt",
        "rgb24",
        "b.png",
    ];
    let said = std::process::Command::new("ffmpeg").current_dir(&folder).args(decode).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("yuv420p(tv, bt709,"));
    let got = Picture::read(&folder.path().join("b.png")).at(0.5, 0.5);
    assert!(got.iter().zip(want).all(|(got, want)| got.abs_diff(want) <= 3), "{got:?} {want:?}");
}

#[test]
fn a_film_has_a_frame_for_each_tick_of_its_slowed_clock() {
    let folder = folder_with(FLIGHT);
    let film = |out: &str| {
        let flags = "--camera 0,0 --look-at start --size 161x91 --plain --from 100ms --time 0.5 --fps 10 --slow 2";
        json(crumple_in(folder.path(), &[], &format!("render a.toml --json {flags} --out {out}")))["frames"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(["frames/f###.png", "a.gif", "-a:b.mp4"].map(|out| film(&format!("./{out}"))), [9; 3]);
    let frames: Vec<Picture> =
        (0..9).map(|frame| Picture::read(&folder.path().join(format!("frames/f00{frame}.png")))).collect();
    assert!(frames.windows(2).all(|two| two[1].edges(is_rider)[0] > two[0].edges(is_rider)[0]));
    assert_eq!(std::fs::read_dir(folder.path().join("frames")).unwrap().count(), 9);

    // ffmpeg decodes both films, and their last frames show the rider where the sequence does.
    for name in ["a.gif", "-a:b.mp4"] {
        let decoded = tempfile::tempdir().unwrap();
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.args(["-loglevel", "error", "-i"]).arg(folder.path().join(name)).args(["-r", "10", "-pix_fmt", "rgb24"]);
        assert!(ffmpeg.arg(decoded.path().join("%d.png")).status().expect("ffmpeg is not installed").success());
        assert_eq!(std::fs::read_dir(decoded.path()).unwrap().count(), 9, "{name}");
        let last = Picture::read(&decoded.path().join("9.png")).edges(is_rider);
        last.into_iter().zip(frames[8].edges(is_rider)).for_each(|(got, want)| near(got, want, 2.0));
    }

    let shorter = "render a.toml --size 32x32 --time 0.1 --fps 10 --out frames/f###.png";
    let (_, _, warned) = crumple_in(folder.path(), &[], shorter);
    assert!(warned.contains("f002.png on are of an earlier film"), "{warned}");
}

#[test]
#[cfg(unix)]
fn a_file_is_replaced_through_its_link_with_its_mode_unless_it_is_read_only() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder_with(FLIGHT);
    let (real, link) = (folder.path().join("real.png"), folder.path().join("a.png"));
    std::fs::write(&real, "old").and_then(|()| symlink(&real, &link)).unwrap();
    for (mode, want) in [(0o444, 1), (0o600, 0)] {
        std::fs::set_permissions(&real, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!(crumple_in(folder.path(), &[], "render a.toml --out a.png --size 32x32").0, want);
        let facts = std::fs::metadata(&real).unwrap();
        assert_eq!((facts.permissions().mode() & 0o777, facts.len() == 3, link.is_symlink()), (mode, want == 1, true));
    }
}

#[test]
#[cfg(unix)]
fn an_encoder_that_fails_and_exits_with_0_replaces_no_film() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder_with(FLIGHT);
    let (encoder, film) = (folder.path().join("ffmpeg"), folder.path().join("a.mp4"));
    std::fs::write(&film, "good").unwrap();
    for ending in ["", "for last; do :; done; echo half > \"${last#file:}\"; echo No space left >&2"] {
        std::fs::write(&encoder, format!("#!/bin/sh\n/bin/cat > /dev/null\n{ending}\n")).unwrap();
        std::fs::set_permissions(&encoder, PermissionsExt::from_mode(0o755)).unwrap();
        let path = [("PATH", folder.path().to_str().unwrap())];
        let (status, _, complaint) = crumple_in(folder.path(), &path, "render a.toml --out a.mp4 --size 32x32");
        assert!(status == 1 && complaint.contains("ffmpeg failed"), "{complaint}");
        assert_eq!(std::fs::read(&film).unwrap(), b"good");
    }
}

#[test]
fn what_cannot_be_made_is_refused_with_its_cause_and_leaves_no_file() {
    let folder = folder_with(FLIGHT);
    let refusals = [
        ("--out a.jpg", 2, ".png, .gif or .mp4"),
        ("--out a.png --size 99999x10", 2, "16 to 8192"),
        ("--out a.png --time 2", 2, "lasts 1 s"),
        ("--out a.png --time -1", 2, "must be from 0"),
        ("--out a.png --time 1kg", 2, "is a mass"),
        ("--out a.png --from 0.5", 2, "for a film"),
        ("--out a.gif --from 0.5 --time 0.2", 2, "after the film's end"),
        ("--out a.gif --slow 1e6", 2, "limit of 100000"),
        ("--out a.gif --slow nan", 2, "number"),
        ("--out a.gif --fps 60", 2, "at most 50"),
        ("--out a.gif --look-at ridre", 2, "did you mean `rider`"),
        ("--out a.toml/a.png", 1, "cannot write"),
        ("--out a.mp4", 1, "needs ffmpeg"),
    ];
    for (flags, want, cause) in refusals {
        let (status, _, err) = crumple_in(folder.path(), &[("PATH", "/nowhere")], &format!("render a.toml {flags}"));
        assert!(status == want && err.contains(cause), "{flags}: {status}, {err}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}
