//! Finding a rule from its text.

use std::path::{Path, PathBuf};

use super::file::{BuiltIn, Named, RuleFile, is_rule_file, is_rule_name};
use super::{Family, Rule, names, parse};
use crate::error::{Error, Result};
use crate::platform::folders;
use crate::text::excerpt;

/// Where to look for rule files before the usual places, and how to read History and Super rules.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lookup {
    /// The texts of rule files that came with the pattern: in its zip, or after its cells.
    pub texts: Vec<String>,
    /// The pattern's own folder, and then those that the user named.
    pub folders: Vec<PathBuf>,
    /// Otherwise a History or Super rule is read as the two-state rule under its markings.
    pub keeps_markings: bool,
    /// Whether to stop, as if interrupted, once a rule's file is found. That spares a list of patterns compiling them all.
    pub only_finds_files: bool,
    /// Whether to look in no folder, for a name that came from another machine.
    pub is_sealed: bool,
}

/// The source of the error that `only_finds_files` stops with: the rule's name.
#[derive(Debug)]
pub struct FoundRuleFile(pub String);

impl std::fmt::Display for FoundRuleFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} has a rule file", self.0)
    }
}

impl std::error::Error for FoundRuleFile {}

/// Where a rule's file may be.
enum Place<'a> {
    Texts(&'a [String]),
    Folder(PathBuf),
    BuiltIn,
}

impl Lookup {
    /// A rule in any notation, by name, or from the whole text of a rule file.
    pub fn rule(&self, text: &str) -> Result<Rule> {
        if is_rule_file(text) {
            return self.load(RuleFile::from_text(text)?).map(Rule::new);
        }
        let (name, notation) = (text.trim(), parse::notation(text, self.keeps_markings));
        let known = notation.as_ref().ok().copied().flatten();
        // A notation, or the name of a two-state rule, means the same whatever files there are.
        if let Some(family) = known.filter(|&family| Rule::new(family).is_binary() || names::spelling(name).is_none()) {
            return Ok(Rule(family, parse::wolfram_number(name)));
        }
        match (self.search(name, None, known)?, notation) {
            (Some(family), _) => Ok(Rule::new(family)),
            (None, Err(malformed)) if !is_rule_name(name) => Err(malformed),
            (None, Err(malformed)) => Err(malformed.or_advise(format!("supply a rule file: {}", self.where_not(name)))),
            (None, Ok(_)) => Err(self.missing(name)),
        }
    }

    /// The rule that is built in under this name, whatever files there are.
    pub fn built_in(name: &str) -> Option<Rule> {
        let built_in = BuiltIn::find(name)?;
        Named::load(built_in.name, &[], Some(built_in)).ok().map(|named| Rule::new(Family::Named(named)))
    }

    /// The whole text of the rule file at a path that the user gave. The rule takes the file's name.
    pub fn text_at(path: &Path) -> Result<String> {
        Ok(RuleFile::read(path)?.text_named(&path.file_stem().unwrap_or_default().to_string_lossy().replace(' ', "_")))
    }

    fn load(&self, file: RuleFile) -> Result<Family> {
        let name = file.name().filter(|name| is_rule_name(name)).map(str::to_owned).ok_or_else(|| {
            Error::input(format!("{}, line 1: @RULE needs a name that a file could have", file.origin()))
                .advise("use letters, digits, - and _")
        })?;
        if file.has_definition() {
            return Named::load(&name, &[file], None).map(Family::Named);
        }
        self.search(&name, Some(file), None)?.ok_or_else(|| self.missing(&name))
    }

    fn places(&self) -> impl Iterator<Item = Place<'_>> {
        // The folder of a pattern that is given by its bare name is the empty path.
        let given = self.folders.iter().map(|folder| if folder == Path::new("") { ".".into() } else { folder.clone() });
        let own = given.chain(folders::own_rules()).map(Place::Folder);
        let golly = std::iter::once_with(folders::golly_rules).flatten().map(Place::Folder);
        let all = [Place::Texts(&self.texts)].into_iter().chain(own).chain([Place::BuiltIn]).chain(golly);
        all.filter(|place| !(self.is_sealed && matches!(place, Place::Folder(_))))
    }

    /// The first definition of a rule, with the colours and state names of any files before it that only have those.
    /// `known` is what the name means without a file.
    fn search(&self, name: &str, first: Option<RuleFile>, known: Option<Family>) -> Result<Option<Family>> {
        if !is_rule_name(name) {
            return Ok(known);
        }
        let (mut files, mut spelling) = (Vec::from_iter(first), name.to_owned());
        for place in self.places() {
            if let Place::BuiltIn = place {
                if known.is_some() {
                    return Ok(known);
                } else if let Some(built_in) = BuiltIn::find(name) {
                    return Ok(Some(Family::Named(Named::load(built_in.name, &files, Some(built_in))?)));
                }
            } else if let Some((found, file)) = place.file(name)? {
                spelling = found;
                files.push(file);
                if files.last().is_some_and(RuleFile::has_definition) {
                    files.extend(self.shared(&spelling)?);
                    break;
                }
            }
        }
        if self.only_finds_files && !files.is_empty() {
            return Err(Error::interrupted().caused_by(FoundRuleFile(name.to_owned())));
        }
        (!files.is_empty()).then(|| Named::load(&spelling, &files, None).map(Family::Named)).transpose()
    }

    /// `Worm-shared.rule` has the colours of every rule whose name is `Worm-` and one more part.
    fn shared(&self, name: &str) -> Result<Option<RuleFile>> {
        let Some((prefix, _)) = name.rsplit_once('-') else { return Ok(None) };
        let found = self.places().find_map(|place| place.file(&format!("{prefix}-shared")).transpose());
        Ok(found.transpose()?.map(|(_, file)| file))
    }

    fn where_not(&self, name: &str) -> String {
        let describe = |place| match place {
            Place::Texts(texts) => (!texts.is_empty()).then(|| "what came with the pattern".to_owned()),
            Place::Folder(folder) => Some(folder.display().to_string()),
            Place::BuiltIn => None,
        };
        let mut places: Vec<String> = self.places().filter_map(describe).collect();
        places.dedup();
        let file = format!("{}.rule", excerpt(name));
        match &places[..] {
            [] => format!("no {file} came with the pattern"),
            [only] => format!("there is no {file} in {only}"),
            [others @ .., last] => format!("there is no {file} in {} or {last}", others.join(", ")),
        }
    }

    fn missing(&self, name: &str) -> Error {
        let cause = format!("the rule \"{}\" is not a known name", excerpt(name));
        let error = if is_rule_name(name) {
            Error::input(format!("{cause}, and {}", self.where_not(name))).advise("put its rule file with the pattern")
        } else {
            Error::input(format!("{cause}, and cannot be the name of a rule file"))
        };
        error.or_advise("write a rule such as B3/S23, B2-a/S12, 345/2/4, R5,C0,M1,S34..58,B34..45,NM or HighLife")
    }
}

impl Place<'_> {
    /// The rule's file, if it is here, after its name as it is spelled here.
    fn file(&self, name: &str) -> Result<Option<(String, RuleFile)>> {
        match self {
            Self::Texts(texts) => {
                let files: Vec<RuleFile> = texts.iter().map(|text| RuleFile::from_text(text)).collect::<Result<_>>()?;
                closest(name, files.into_iter().filter_map(|file| Some((file.name()?.to_owned(), file))))
            }
            Self::Folder(folder) => {
                let paths = ["rule", "table", "tree"].map(|end| folder.join(format!("{name}.{end}")));
                // Only a regular file is opened: a pipe or a device might never end.
                let found = match paths.into_iter().find(|path| path.is_file()) {
                    Some(path) => Some((name.to_owned(), path)),
                    None => closest(name, rule_files_in(folder))?,
                };
                found.map(|(name, path)| Ok((name, RuleFile::read(&path)?))).transpose()
            }
            Self::BuiltIn => Ok(None),
        }
    }
}

/// Each after the name of its rule.
fn rule_files_in(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let rules =
        paths.filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("rule")) && path.is_file());
    rules.filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
}

/// The item with this name, or else the only one whose name differs just in case.
fn closest<T>(name: &str, items: impl Iterator<Item = (String, T)>) -> Result<Option<(String, T)>> {
    let mut alike: Vec<_> = items.filter(|(other, _)| other.eq_ignore_ascii_case(name)).collect();
    alike.sort_by_key(|(other, _)| (other != name, other.clone()));
    match &alike[..] {
        [(one, _), .., (other, _)] if one != name && one != other => {
            Err(Error::input(format!("the rule \"{name}\" could be {one}.rule or {other}.rule"))
                .advise("spell it with the same capitals as its file"))
        }
        _ => Ok(alike.into_iter().next()),
    }
}
