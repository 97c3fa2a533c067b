//! A list of pattern files, with previews. Only the rows on the screen are laid out, or have their files read.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Color32, Id, Label, Rect, RichText, Sense, TextureHandle, TextureOptions, Ui, UiBuilder, Vec2, pos2, vec2};

use super::widgets::{Controls, image_of, show_error};
use crate::error::{Error, ErrorKind};
use crate::rule::Rule;
use crate::session::protocol::{FileName, ListedFile, Preview, Source};
use crate::text::{grouped, metric, printable};
use crate::workbench::Action;

const PICTURE_SIDE: f32 = 64.0;

/// The pictures on the screen. egui keeps them, so they go when its device does.
type Textures = HashMap<FileName, (Arc<Preview>, TextureHandle)>;

/// The folder that the workbench has listed.
pub fn folder(ui: &mut Ui, controls: &mut Controls<'_>, query: &str) {
    let files = &controls.workbench.files;
    if let Some(folder) = files.folder() {
        ui.add(Label::new(RichText::new(printable(&folder.path().to_string_lossy())).weak()).truncate());
    }
    match files.listing().cloned() {
        None => _ = ui.label("Reading the folder…"),
        Some(Err(report)) => show_error(ui, &Error::from_report(report)),
        Some(Ok(listing)) => {
            if listing.is_cut_short {
                ui.colored_label(ui.visuals().warn_fg_color, "The folder is too large to list whole.");
            }
            show(ui, controls, &listing.files, query, "There are no pattern files here.");
        }
    }
}

pub fn recent(ui: &mut Ui, controls: &mut Controls<'_>, query: &str) {
    let listed = |path: &std::path::PathBuf| {
        let name = printable(&path.to_string_lossy());
        ListedFile { file: path.clone().into(), words: name.to_lowercase(), name, seems_readable: true }
    };
    let files: Vec<ListedFile> = controls.workbench.settings.current.recent_files.iter().map(listed).collect();
    show(ui, controls, &files, query, "Files that you open or save are listed here.");
}

fn show(ui: &mut Ui, controls: &mut Controls<'_>, files: &[ListedFile], query: &str, if_none: &str) {
    let query = query.to_lowercase();
    let has_words = |text: &str| query.split([' ', '-']).all(|word| text.contains(word));
    let mut found: Vec<&ListedFile> = files.iter().filter(|file| has_words(&file.words)).collect();
    if found.is_empty() {
        ui.label(if files.is_empty() { if_none } else { "No pattern matches." });
    } else if !query.is_empty() {
        // Those that match by name come before those that match by their comments.
        found.sort_by_cached_key(|file| (!file.seems_readable, !has_words(&file.name.to_lowercase())));
    }
    let height = (ui.spacing().interact_size.y + 48.0).max(PICTURE_SIDE + 14.0);
    let (all, _) = ui.allocate_exact_size(vec2(ui.available_width(), height * found.len() as f32), Sense::hover());
    let id = Id::unique("previews");
    let (old, mut textures) = (ui.data(|data| data.get_temp::<Textures>(id)).unwrap_or_default(), Textures::new());
    let first = ((ui.clip_rect().top() - all.top()) / height).max(0.0) as usize;
    for (index, file) in found.into_iter().enumerate().skip(first).take((ui.clip_rect().height() / height) as usize + 2)
    {
        controls.workbench.files.shown.push(file.file.clone());
        if let Some(Ok(preview)) = controls.workbench.files.preview(&file.file) {
            let made = old.get(&file.file).filter(|(shown, _)| Arc::ptr_eq(shown, preview)).cloned();
            let options = TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
            let make = || (preview.clone(), ui.ctx().load_texture("preview", image_of(&preview.picture), options));
            textures.insert(file.file.clone(), made.unwrap_or_else(make));
        }
        let rect = Rect::from_min_size(all.min + vec2(0.0, height * index as f32), vec2(all.width(), height));
        ui.painter().hline(rect.x_range(), rect.top(), ui.visuals().widgets.noninteractive.bg_stroke);
        let mut ui = ui.new_child(UiBuilder::new().id_salt(&file.file).max_rect(rect.shrink2(vec2(0.0, 6.0))));
        ui.horizontal_top(|ui| row(ui, controls, file, textures.get(&file.file).map(|(_, texture)| texture)));
    }
    ui.data_mut(|data| data.insert_temp(id, textures));
}

fn row(
    ui: &mut Ui,
    controls: &mut Controls<'_>,
    ListedFile { file, name, .. }: &ListedFile,
    texture: Option<&TextureHandle>,
) {
    let (rect, picture) = ui.allocate_exact_size(Vec2::splat(PICTURE_SIDE), Sense::click());
    ui.painter().rect_filled(rect, 3.0, Color32::BLACK);
    if let Some(texture) = texture {
        let size = texture.resolution_vec2();
        let place = Rect::from_center_size(rect.center(), size * ((PICTURE_SIDE - 6.0) / size.max_elem()).min(14.0));
        ui.painter().image(texture.id(), place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    }
    let (preview, open) = (controls.workbench.files.preview(file).cloned(), Action::Open(Source::File(file.clone())));
    let is_rule_file = Source::File(file.clone()).is_rule_file();
    let comment = preview.iter().flatten().map(|preview| &preview.comment[..]).next().unwrap_or_default();
    controls.attach(picture.on_hover_text(format!("{name}\n{comment}").trim_end()), open.clone());
    ui.vertical(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.add(Label::new(RichText::new(name.rsplit(['/', '\\']).next().unwrap_or(name)).strong()).truncate());
        let preview = preview.map(|preview| preview.map_err(Error::from_report));
        let in_zip = preview.as_ref().and_then(|preview| preview.as_ref().err()?.patterns_in_zip()).map(<[_]>::len);
        let line = match preview {
            _ if let Some(count) = in_zip => format!("A zip of {count} patterns"),
            Some(Ok(preview)) if is_rule_file => format!("A rule with {} states", preview.rule.states()),
            Some(Ok(preview)) => summary(&preview),
            // A file that is too large for a preview may still be opened.
            Some(Err(error)) if error.kind() == ErrorKind::Memory => error.cause().to_owned(),
            Some(Err(error)) => return cause(ui, &error, file),
            None => "…".to_owned(),
        };
        ui.add(Label::new(RichText::new(line).weak()).truncate());
        ui.horizontal(|ui| {
            controls.button(ui, "Open", open);
            if !is_rule_file && in_zip.is_none() {
                let take = ui.button("Take").on_hover_text("Take it in hand, to stamp");
                controls.attach(take, Action::PickFile(file.clone()));
            }
            let folder = name.rsplit(['/', '\\']).nth(1).unwrap_or_default();
            ui.add(Label::new(RichText::new(folder).weak()).truncate());
        });
    });
}

/// Why a file cannot be opened, without its path, in as many lines as a row has room for.
fn cause(ui: &mut Ui, error: &Error, file: &FileName) {
    let text = error.cause().trim_start_matches(&format!("{}: ", file.path().display())).to_owned();
    let (font, colour) = (egui::FontId::proportional(11.5), ui.visuals().weak_text_color());
    let mut text = egui::text::LayoutJob::simple(text, font, colour, ui.available_width());
    text.wrap.max_rows = 3;
    ui.label(text);
}

fn summary(Preview { bounds, population, rule, .. }: &Preview) -> String {
    let number = |count: u128| if count < 1_000_000 { grouped(count) } else { metric(count as f64) };
    let rule = if *rule == Rule::LIFE { String::new() } else { format!(", {rule}") };
    format!("{}×{}, {} live{rule}", number(bounds.width.into()), number(bounds.height.into()), number(*population))
}
