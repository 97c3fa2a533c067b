//! `teralife info`.

use clap::Args;
use serde::Serialize;

use super::options::Subject;
use super::terminal::{self, Bar};
use super::{interrupt, loading, report};
use crate::analysis::{describe::Description, identify::Identity, objects::name_of};
use crate::error::{ErrorKind, Result};
use crate::format::library;
use crate::text::grouped;
use crate::world::{Detail, Rect};

#[derive(Args)]
pub struct Arguments {
    /// Report as one JSON object a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
struct Listing {
    name: String,
    title: &'static str,
    summary: String,
    description: &'static str,
    rule: &'static str,
}

#[derive(Serialize)]
struct Facts<'a> {
    name: Option<&'a str>,
    author: Option<&'a str>,
    comments: &'a [String],
    rule: String,
    generation: u128,
    population: u128,
    bounds: Option<Rect>,
    digest: String,
    /// What it is, or what it becomes after `settles_after` generations.
    kind: &'static str,
    settles_after: Option<u64>,
    period: Option<u64>,
    displacement: Option<[i64; 2]>,
    speed: Option<String>,
    apgcode: Option<&'a str>,
    /// The generation from which all that is left is periodic or escaping.
    lifespan: Option<u64>,
    /// If it has a lifespan, but never repeats as a whole.
    escaping_ships: Option<usize>,
    /// In cells a generation, if that is more than 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    speed_of_light: Option<u32>,
}

fn list(json: bool) -> Result<()> {
    library::ENTRIES.iter().try_for_each(|entry| {
        let (name, summary, library::Entry { title, description, rule, .. }) = (entry.name(), entry.summary(), entry);
        if json {
            return terminal::print(terminal::json(&Listing { name, title, summary, description, rule })?);
        }
        terminal::print(format_args!("{name:<23} {summary:<31} {description}"))
    })
}

pub async fn execute(arguments: Arguments) -> Result<()> {
    if arguments.subject.pattern.is_none() {
        return list(arguments.json);
    }
    interrupt::install();
    let resources = arguments.subject.resources.resources(0)?;
    let (start, bar) = (loading::start(&arguments.subject, &resources)?, Bar::new("identifying"));
    let description = match Description::of(&resources, &start, &|fraction| bar.show(fraction)).await {
        Err(error) if error.kind() == ErrorKind::Memory => Identity::Unknown { generations: 0 }.into(),
        description => description?,
    };
    let census = if start.soup.is_some() {
        let progress = |fraction: f64| bar.show_or_stop(fraction);
        start.build(&resources, arguments.subject.engine(), &progress).await?.census(Detail::Full).await?
    } else {
        start.cells.census()
    };
    drop(bar);
    let identity = description.identity;
    let (settles_after, period, displacement) = match identity {
        Identity::Repeats { after, period, shift } => (Some(after), Some(period), Some([shift.x, shift.y])),
        Identity::Dies { after } => (Some(after), None, None),
        Identity::Unknown { .. } => (None, None, None),
    };
    let facts = Facts {
        name: start.notes.name(),
        author: start.notes.author(),
        comments: start.notes.comments(),
        rule: start.rule.on(start.topology).to_string(),
        generation: start.generation,
        population: census.population,
        bounds: census.bounds,
        digest: census.digest.to_string(),
        kind: identity.kind(),
        settles_after,
        period,
        displacement,
        speed: identity.speed(),
        apgcode: description.apgcode.as_deref(),
        lifespan: description.lifespan(),
        escaping_ships: description.ending.map(|ending| ending.ships),
        speed_of_light: Some(start.rule.range()).filter(|&range| range > 1),
    };
    if arguments.json {
        return terminal::print(terminal::json(&facts)?);
    }
    let named = [("name", facts.name), ("author", facts.author)]
        .into_iter()
        .filter_map(|(key, text)| Some((key, text?.to_owned())));
    let apgcode = facts.apgcode.map(|code| match name_of(code) {
        Some(name) => ("apgcode", format!("{code} ({name})")),
        None => ("apgcode", code.to_owned()),
    });
    let lifespan = facts.lifespan.filter(|&lifespan| lifespan > 0).map(|lifespan| ("lifespan", grouped(lifespan)));
    let named = named.chain([("behaviour", description.to_string())]).chain(apgcode).chain(lifespan);
    let counted = [
        ("rule", facts.rule),
        ("generation", grouped(facts.generation)),
        ("population", grouped(facts.population)),
        ("bounds", census.bounds.map_or("none".to_owned(), |bounds| bounds.to_string())),
        ("digest", facts.digest),
    ];
    let light = facts.speed_of_light.map(|range| ("light", format!("{range}c, where c is a cell a generation")));
    let comments =
        facts.comments.iter().enumerate().map(|(index, text)| (if index == 0 { "comments" } else { "" }, text.clone()));
    terminal::print(report::labelled_lines(&named.chain(counted).chain(light).chain(comments).collect::<Vec<_>>()))
}
