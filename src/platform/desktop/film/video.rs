//! MP4 and WebM, encoded by the user's `ffmpeg` from frames that go down a pipe to it.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, Stdio};

use crate::error::{Error, Result};
use crate::platform::Container;
use crate::platform::desktop::files::AtomicFile;

/// No shell is involved, and the user's name for the film is never among the arguments.
fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-hide_banner", "-loglevel", "error"]).stdin(Stdio::null()).stdout(Stdio::null());
    // Ctrl-C in a terminal would reach it too, and it would end the film early as if all were well.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

fn cannot_run(error: io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "MP4 and WebM need ffmpeg, which is not on the PATH".to_owned(),
        _ => format!("MP4 and WebM need ffmpeg, which cannot be run: {error}"),
    };
    Error::input(cause)
        .advise("install it with apt install ffmpeg, brew install ffmpeg or winget install ffmpeg, or from ffmpeg.org")
        .or_advise("write a .gif or numbered PNGs such as frame-%04d.png")
        .caused_by(error)
}

/// Kills the program if it is dropped unfinished.
struct Encoder {
    process: Child,
    /// What it prints goes to a file, since a pipe that nobody reads could fill and stop it.
    complaints: File,
}

impl Encoder {
    /// Ends its input and waits for it.
    fn finish(&mut self) -> Result<()> {
        let (status, mut complaints) = (self.process.wait()?, Vec::new());
        if status.success() {
            return Ok(());
        }
        self.complaints.rewind()?;
        (&self.complaints).take(400).read_to_end(&mut complaints)?;
        let complaints = String::from_utf8_lossy(&complaints).lines().collect::<Vec<_>>().join("; ");
        Err(io::Error::other(format!("ffmpeg failed ({status}) {complaints}").trim_end()).into())
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

pub struct Video {
    /// It comes first, so that it has ended before the file is removed.
    encoder: Encoder,
    file: AtomicFile,
}

impl Video {
    /// Fails, and says how to get `ffmpeg`, if there is none.
    pub fn check() -> Result<()> {
        ffmpeg().arg("-version").stderr(Stdio::null()).status().map(drop).map_err(cannot_run)
    }

    /// The codec is the one that `ffmpeg` prefers for the container: H.264 and VP9 in most builds.
    pub fn begin(
        file: AtomicFile,
        container: Container,
        [width, height]: [u32; 2],
        frames_a_second: u32,
    ) -> Result<Self> {
        let (mut command, complaints) = (ffmpeg(), tempfile::tempfile()?);
        command.args(["-f", "rawvideo", "-pix_fmt", "rgb24", "-video_size", &format!("{width}x{height}")]);
        command.args(["-framerate", &frames_a_second.to_string(), "-i", "pipe:0"]);
        // Every player takes colour at half resolution, but that needs even sides.
        let sampling = if width % 2 == 0 && height % 2 == 0 { "yuv420p" } else { "yuv444p" };
        command.args(["-vf", "scale=out_color_matrix=bt709", "-pix_fmt", sampling]);
        command.args(["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1"]);
        // An MP4's index is moved to its start, so that it plays while it downloads. A pipe needs it in fragments.
        let layout = if file.temporary_path().is_some() { "+faststart" } else { "+frag_keyframe+empty_moov" };
        match container {
            Container::Mp4 => command.args(["-f", "mp4", "-crf", "18", "-preset", "veryfast", "-movflags", layout]),
            Container::WebM => {
                command.args(["-f", "webm", "-crf", "24", "-b:v", "0", "-deadline", "realtime", "-cpu-used", "6"])
            }
        };
        match file.temporary_path() {
            // The path is absolute, so it cannot be taken for an option or a protocol.
            Some(path) => command.arg("-y").arg(path),
            None => command.arg("pipe:1").stdout(file.duplicate()?),
        };
        let process = command.stdin(Stdio::piped()).stderr(complaints.try_clone()?).spawn().map_err(cannot_run)?;
        Ok(Self { encoder: Encoder { process, complaints }, file })
    }

    /// Takes three bytes for each pixel, and waits if the encoder is behind.
    pub fn add(&mut self, rgb: &[u8]) -> Result<()> {
        if self.encoder.process.stdin.as_mut().is_some_and(|input| input.write_all(rgb).is_ok()) {
            return Ok(());
        }
        self.encoder.finish().and(Err(io::Error::other("ffmpeg stopped before the last frame").into()))
    }

    /// Returns the file, for the caller to commit.
    pub fn finish(mut self) -> Result<AtomicFile> {
        self.encoder.finish()?;
        match self.file.temporary_path().map(std::fs::metadata).transpose()? {
            Some(written) if written.len() == 0 => Err(io::Error::other("ffmpeg wrote nothing").into()),
            _ => Ok(self.file),
        }
    }
}
