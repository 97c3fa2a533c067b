//! The folder that the library shows, and the previews of files.

use std::collections::HashMap;
use std::sync::Arc;

use super::client::Client;
use crate::error::Report;
use crate::session::protocol::{Command, FileName, Listing, Preview};

#[derive(Default)]
pub struct Files {
    /// The folder that was last asked for, and its files once they have come.
    folder: Option<FileName>,
    listing: Option<Result<Arc<Listing>, Report>>,
    previews: HashMap<FileName, Result<Arc<Preview>, Report>>,
    /// The files that are on the screen. Set this in each frame.
    pub shown: Vec<FileName>,
    /// Those that the session is making previews of.
    requested: Vec<FileName>,
}

impl Files {
    /// Past this many previews, those that are off the screen are dropped.
    const MOST_PREVIEWS: usize = 512;

    pub fn folder(&self) -> Option<&FileName> {
        self.folder.as_ref()
    }

    pub fn listing(&self) -> Option<&Result<Arc<Listing>, Report>> {
        self.listing.as_ref()
    }

    pub fn preview(&self, file: &FileName) -> Option<&Result<Arc<Preview>, Report>> {
        self.previews.get(file)
    }

    pub(super) fn list(&mut self, folder: FileName, client: &mut Client) {
        (self.folder, self.listing) = (Some(folder.clone()), None);
        self.forget_previews();
        client.send(Command::List(folder));
    }

    /// For when files may have changed.
    pub(super) fn forget_previews(&mut self) {
        self.previews.clear();
        self.requested.clear();
    }

    pub(super) fn note_listing(&mut self, folder: &FileName, listing: Result<Listing, Report>) {
        if self.folder() == Some(folder) {
            self.listing = Some(listing.map(Arc::new));
        }
    }

    pub(super) fn note_preview(&mut self, file: FileName, preview: Result<Preview, Report>) {
        if self.previews.len() >= Self::MOST_PREVIEWS {
            self.previews.retain(|file, _| self.shown.contains(file));
        }
        self.requested.retain(|requested| *requested != file);
        self.previews.insert(file, preview.map(Arc::new));
    }

    /// Asks for the previews that the screen lacks, if those are not the ones under way.
    pub(super) fn request_previews(&mut self, client: &mut Client) {
        let lacking: Vec<FileName> =
            self.shown.iter().filter(|file| !self.previews.contains_key(file)).cloned().collect();
        if lacking != self.requested {
            client.send(Command::Preview(lacking.clone()));
            self.requested = lacking;
        }
    }
}
