//! Holds the source to docs/architecture.md: imports point one way, and what differs by platform stays in one place.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path from the crate's root, such as `["world", "Rect"]`.
type Name = Vec<String>;

/// One source file, without its tests.
#[derive(Default)]
struct Module {
    text: String,
    /// Each path of two or more parts in its code or its private imports, as written.
    paths: Vec<Name>,
    /// The paths after `pub use`, as written.
    exports: Vec<Name>,
    literals: Vec<String>,
}

fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    token.is_some_and(|token| token.to_string() == word)
}

/// Reads the path at the start of `tokens`, with each branch of its braces. Also returns how many tokens that took.
fn read_paths(tokens: &[TokenTree]) -> (Vec<Name>, usize) {
    match &tokens[0] {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            let branches = inner.split(|token| is_word(Some(token), ",")).filter(|branch| !branch.is_empty());
            (branches.flat_map(|branch| read_paths(branch).0).collect(), 1)
        }
        first if is_word(tokens.get(1), ":") && is_word(tokens.get(2), ":") => {
            let (rests, length) = read_paths(&tokens[3..]);
            let rests = rests.into_iter().map(|rest| if rest == ["self"] { Vec::new() } else { rest });
            (rests.map(|rest| [vec![first.to_string()], rest].concat()).collect(), 3 + length)
        }
        last => (vec![vec![last.to_string()]], 1),
    }
}

impl Module {
    fn read(&mut self, stream: TokenStream) {
        let (tokens, mut at): (Vec<TokenTree>, usize) = (stream.into_iter().collect(), 0);
        while let Some(token) = tokens.get(at) {
            match token {
                TokenTree::Group(group)
                    if group.to_string().starts_with("[cfg (test)")
                        || group.to_string().starts_with("[cfg (all (test") =>
                {
                    let ends_item = |token: &TokenTree| token.to_string().starts_with(['{', ';']);
                    at += tokens[at..].iter().position(ends_item).unwrap();
                }
                TokenTree::Group(group) if group.to_string().starts_with("[doc") => {}
                TokenTree::Group(group) => self.read(group.stream()),
                TokenTree::Literal(literal) => self.literals.push(literal.to_string()),
                TokenTree::Ident(_) if is_word(tokens.get(at + 1), ":") && is_word(tokens.get(at + 2), ":") => {
                    let (paths, length) = read_paths(&tokens[at..]);
                    let is_export = at >= 2 && is_word(tokens.get(at - 2), "pub") && is_word(tokens.get(at - 1), "use");
                    if is_export { &mut self.exports } else { &mut self.paths }.extend(paths);
                    at += length - 1;
                }
                _ => {}
            }
            at += 1;
        }
    }
}

struct Source(BTreeMap<Name, Module>);

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

impl Source {
    /// From each file's path under `src` and its text.
    fn new(files: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let module = |(path, text): (PathBuf, String)| {
            let parts = path.with_extension("").iter().map(|part| part.to_str().unwrap().to_owned()).collect::<Name>();
            let mut module = Module::default();
            module.read(text.parse().unwrap());
            (parts.into_iter().filter(|part| part != "mod" && part != "lib").collect(), Module { text, ..module })
        };
        let is_test = |part: &String| ["tests", "testing", "conformance", "main"].contains(&part.as_str());
        Self(files.into_iter().map(module).filter(|(name, _): &(Name, Module)| !name.iter().any(is_test)).collect())
    }

    fn ours() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let files = files_in(&root).into_iter().filter(|path| path.extension().is_some_and(|end| end == "rs"));
        let source =
            Self::new(files.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read_to_string(path).unwrap())));
        assert!(source.0.len() > 100 && source.imports().len() > 500, "the source was not found, or not understood");
        source
    }

    /// A path as written in `module`, from the crate's root. `None` if it is not one of ours.
    fn absolute(&self, module: &[String], path: &[String]) -> Option<Name> {
        match path[0].as_str() {
            "crate" => Some(path[1..].to_vec()),
            "self" => Some([module, &path[1..]].concat()),
            "super" if is_word_in(path.get(1), "super") => self.absolute(&module[..module.len() - 1], &path[1..]),
            "super" => Some([&module[..module.len() - 1], &path[1..]].concat()),
            _ if self.0.contains_key(&[module, &path[..1]].concat()) => Some([module, path].concat()),
            // The first part may be a module that the file has imported.
            first => {
                let is_import = |import: &&Name| {
                    is_word_in(import.last(), first) && ["crate", "super", "self"].contains(&import[0].as_str())
                };
                let import = self.0.get(module)?.paths.iter().find(is_import)?;
                Some([self.absolute(module, import)?, path[1..].to_vec()].concat())
            }
        }
    }

    /// The modules that define an item, through any re-exports. There are two where each platform has its own.
    fn definers(&self, item: &[String]) -> Vec<Name> {
        let depth = (0..=item.len()).rev().find(|&depth| self.0.contains_key(&item[..depth])).unwrap_or(0);
        let (module, rest) = item.split_at(depth);
        // A module's name alone is no use of anything in it.
        let Some((first, rest)) = rest.split_first() else { return Vec::new() };
        let exports = self.0[module].exports.iter().filter(|export| is_word_in(export.last(), first));
        let origins: Vec<Name> = exports.filter_map(|export| self.absolute(module, export)).collect();
        if origins.is_empty() {
            return vec![module.to_vec()];
        }
        origins.into_iter().flat_map(|origin| self.definers(&[origin, rest.to_vec()].concat())).collect()
    }

    /// Each use of another file's item: the user, the item as it was named, and the file that defines it.
    fn imports(&self) -> Vec<(&Name, Name, Name)> {
        let mut imports = Vec::new();
        for (user, module) in &self.0 {
            for item in module.paths.iter().filter_map(|path| self.absolute(user, path)) {
                let definers = self.definers(&item).into_iter().filter(|definer| definer != user);
                imports.extend(definers.map(|definer| (user, item.clone(), definer)));
            }
        }
        imports
    }

    /// The shortest circle through each file that is on one.
    fn circles(&self) -> BTreeSet<String> {
        let imports: BTreeSet<(&Name, Name)> =
            self.imports().into_iter().map(|(user, _, definer)| (user, definer)).collect();
        let circle_through = |start: &Name| {
            let (mut routes, mut seen, mut next) = (vec![vec![start.clone()]], BTreeSet::new(), 0);
            while let Some(route) = routes.get(next).cloned() {
                for (_, definer) in imports.iter().filter(|(user, _)| Some(*user) == route.last()) {
                    if definer == start {
                        return Some(
                            route.iter().chain([start]).map(|name| name.join("/")).collect::<Vec<_>>().join(" → "),
                        );
                    } else if seen.insert(definer) {
                        routes.push([route.clone(), vec![definer.clone()]].concat());
                    }
                }
                next += 1;
            }
            None
        };
        self.0.keys().filter_map(circle_through).collect()
    }

    /// `layers` has the highest first. Those in one row may not import each other either.
    fn imports_against(&self, layers: &[Vec<String>]) -> BTreeSet<String> {
        let row = |name: &Name| {
            let found = layers.iter().position(|row| row.contains(&name[0]));
            found.unwrap_or_else(|| panic!("{} is not in the table of layers", name[0]))
        };
        let is_against = |(user, _, definer): &(&Name, Name, Name)| {
            !user.is_empty() && (definer.is_empty() || user[0] != definer[0] && row(user) >= row(definer))
        };
        self.imports().into_iter().filter(is_against).map(describe).collect()
    }
}

fn is_word_in(part: Option<&String>, word: &str) -> bool {
    part.is_some_and(|part| part == word)
}

fn describe((user, item, _): (&Name, Name, Name)) -> String {
    format!("{} imports {}", user.join("/"), item.join("::"))
}

/// The names in the first column of the table under "Layers".
fn documented_layers() -> Vec<Vec<String>> {
    let section =
        include_str!("../../docs/architecture.md").split("\n## ").find(|section| section.starts_with("Layers"));
    let columns =
        section.unwrap().lines().filter(|line| line.starts_with("| `")).map(|line| line.split('|').nth(1).unwrap());
    let name = |entry: &str| entry.trim_end_matches('/').trim_end_matches(".rs").to_owned();
    columns.map(|column| column.split('`').skip(1).step_by(2).map(name).collect()).collect()
}

#[test]
fn imports_point_down_the_documented_layers() {
    let against = Source::ours().imports_against(&documented_layers());
    assert!(against.is_empty(), "{against:#?}");
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circles = Source::ours().circles();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_and_an_upward_import_are_found_through_re_exports_and_imported_modules() {
    let files = [
        ("lib.rs", "mod high; mod low; pub use high::Top;"),
        ("high/mod.rs", "mod top; pub use self::top::Top;"),
        ("high/top.rs", "use crate::{low::{self}}; pub struct Top; fn f() { low::g() }"),
        ("low.rs", "pub fn g() { format!(\"{}\", crate::Top::new()); } #[cfg(test)] mod tests { use crate::high::X; }"),
    ];
    let source = Source::new(files.map(|(path, text)| (path.into(), text.to_owned())));
    assert_eq!(source.circles(), ["high/top → low → high/top".into(), "low → high/top → low".into()].into());
    assert_eq!(
        source.imports_against(&[vec!["high".into()], vec!["low".into()]]),
        ["low imports Top::new".into()].into()
    );
}

#[test]
fn the_workbench_knows_the_board_only_through_the_protocol() {
    let is_past_protocol = |(user, item, definer): &(&Name, Name, Name)| {
        is_word_in(user.first(), "workbench")
            && ["session", "analysis", "board", "engine", "device"].contains(&definer[0].as_str())
            && !item.starts_with(&["session".into(), "protocol".into()])
    };
    let found: Vec<String> = Source::ours().imports().into_iter().filter(is_past_protocol).map(describe).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_board_names_no_hashlife_and_the_world_no_wgpu() {
    for (name, module) in Source::ours().0 {
        for (layer, word) in [("board", "hashlife"), ("world", "wgpu")] {
            assert!(
                !is_word_in(name.first(), layer) || !module.text.to_lowercase().contains(word),
                "{name:?} names {word}"
            );
        }
    }
}

#[test]
fn at_most_15_wasm_conditions_are_outside_the_platform_and_no_dead_code_is_allowed() {
    let source = Source::ours();
    let outside = source.0.iter().filter(|(name, _)| !is_word_in(name.first(), "platform"));
    let count: usize = outside.map(|(_, module)| module.text.matches("\"wasm").count()).sum();
    assert!((1..=15).contains(&count), "there are {count}");
    assert!(source.0.values().all(|module| !module.text.contains("allow(dead_code")));
}

#[test]
fn only_the_command_line_names_its_flags() {
    let names_flag =
        |text: &&String| text.split("--").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
    for (name, module) in Source::ours().0.iter().filter(|(name, _)| !is_word_in(name.first(), "cli")) {
        assert_eq!(module.literals.iter().find(names_flag), None, "in {name:?}");
    }
}
