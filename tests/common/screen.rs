//! The real window, on a private X server.

use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use super::{stdout, teralife, wait_for};

/// A child process that must not outlive a failed test.
pub struct KillOnDrop(pub Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Screen {
    pub program: KillOnDrop,
    pub window: String,
    _server: KillOnDrop,
    display: String,
    folder: PathBuf,
    framebuffer_folder: tempfile::TempDir,
}

pub const WIDTH: usize = 1200;
pub const HEIGHT: usize = 760;

impl Screen {
    pub fn open(folder: &Path, arguments: &str, variables: &[(&str, &str)]) -> Self {
        // Xvfb flushes its screen to a file in this folder. On a disk, that would hold up every frame.
        let framebuffer_folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let mut server = Command::new("Xvfb");
        // By default Xvfb resets whenever its last client leaves, as xdotool does, and during a reset it refuses a
        // program that is just starting.
        server.arg("-noreset");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &format!("{WIDTH}x{HEIGHT}x24"), "-fbdir"])
            .arg(framebuffer_folder.path());
        let mut server = KillOnDrop(
            server
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is installed; scripts/test does that"),
        );
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut program = teralife(folder, arguments);
        // With no session bus there is no system file dialog, so the window asks for a path itself.
        program.env("DISPLAY", &display).env("DBUS_SESSION_BUS_ADDRESS", "disabled:").envs(variables.iter().copied());
        let program = KillOnDrop(program.stderr(fs::File::create(folder.join("log")).unwrap()).spawn().unwrap());
        let mut screen = Self {
            program,
            window: String::new(),
            _server: server,
            display,
            folder: folder.to_owned(),
            framebuffer_folder,
        };
        screen.window = wait_for("the window", || {
            assert!(screen.program.0.try_wait().unwrap().is_none(), "the program ended: {}", screen.log());
            let found =
                screen.command("xdotool").args(["search", "--onlyvisible", "--name", "Teralife"]).output().unwrap();
            String::from_utf8(found.stdout).unwrap().lines().next().map(str::to_owned)
        });
        screen.xdotool(&format!("windowsize {0} {WIDTH} {HEIGHT} windowfocus {0}", screen.window));
        wait_for("the Run button", || {
            screen.pixels().iter().any(|&colour| colour == 0x007a54 || colour == 0x965a00).then_some(())
        });
        screen
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display);
        command
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        stdout(self.command("xdotool").args(arguments.split_whitespace()))
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap()
    }

    /// The screen's pixels as 0xRRGGBB, row by row. Xvfb keeps the pixels at the end of its file, after a header.
    pub fn pixels(&self) -> Vec<u32> {
        let bytes = fs::read(self.framebuffer_folder.path().join("Xvfb_screen0")).unwrap();
        bytes[bytes.len() - 4 * WIDTH * HEIGHT..]
            .as_chunks()
            .0
            .iter()
            .map(|&pixel| u32::from_le_bytes(pixel) & 0xff_ffff)
            .collect()
    }

    /// A few of them, for a caller that is in a hurry.
    pub fn row_of_pixels(&self, columns: std::ops::Range<usize>, y: usize) -> Vec<u32> {
        let file = fs::File::open(self.framebuffer_folder.path().join("Xvfb_screen0")).unwrap();
        let (mut bytes, from_end) = (vec![0; 4 * columns.len()], 4 * ((HEIGHT - y) * WIDTH - columns.start));
        file.read_exact_at(&mut bytes, file.metadata().unwrap().len() - from_end as u64).unwrap();
        bytes.as_chunks().0.iter().map(|&pixel| u32::from_le_bytes(pixel) & 0xff_ffff).collect()
    }

    /// Saves the board with Ctrl+S, and returns the file's text.
    pub fn save(&self, name: &str) -> String {
        let toolbar = || self.pixels()[2 * WIDTH + 2];
        let usual = toolbar();
        self.xdotool("key ctrl+s");
        wait_for("the dialog's shadow", || (toolbar() != usual).then_some(()));
        self.xdotool(&format!("sleep 0.3 type {name}"));
        self.xdotool("key Return");
        let text = wait_for("the saved file", || fs::read_to_string(self.folder.join(name)).ok());
        wait_for("the dialog to close", || (toolbar() == usual).then_some(()));
        text
    }
}
