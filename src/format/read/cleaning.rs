//! Takes out of a line what forums, chats and e-mails add to it.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::classify::{UNREADABLE, is_picture_row, is_prose, picture_cell};

/// Whether [`cleaned`] would change nothing. This must be quick, since nearly every line of a large file is plain.
pub fn is_plain(bytes: &[u8]) -> bool {
    let unusual =
        |byte: u8| !(b' '..0x7f).contains(&byte) | matches!(byte, b'<' | b'>' | b'[' | b'`' | b'&' | b':' | b'\\');
    !bytes.iter().fold(false, |any, &byte| any | unusual(byte))
}

pub fn cleaned(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let fence = r"^\s*(```|~~~)([a-z]*[ac-np-z][a-z]*)?\s*$|`|^\s*code: ?select all";
        let markdown_escape = r"\\(?<escaped>[$!*_#.\-]|$)";
        let tags = r"\[/?(code|quote|pre|tt)(=[^\]]*)?\]|</?(pre|code|tt|br|p)( [^>]*)?/?>|&nbsp;";
        let viewer_script = r"\[\[ +[a-su-z][^\]]*\]\]|\[\[ +t[^r][^\]]*\]\]";
        Regex::new(&format!("(?i){fence}|{markdown_escape}|{tags}|{viewer_script}")).expect("the expression is valid")
    });
    let invisible =
        |c: char| matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{fe0f}' | '\u{ad}' | '\x1a');
    let text: String =
        text.chars().filter(|&c| !invisible(c)).map(|c| if c.is_whitespace() && c != '\t' { ' ' } else { c }).collect();
    let mut text = text.as_str();
    while let Some(quoted) = [">", "&gt;"].iter().find_map(|quote| text.trim_start().strip_prefix(quote)) {
        text = quoted.strip_prefix(' ').unwrap_or(quoted);
    }
    // Comments keep their markup. Rows of numbers have none and can be long, so they skip the search too.
    if text.trim_start().starts_with(['#', '!'])
        || !text.contains(|c: char| c.is_ascii_alphabetic() || "`~".contains(c))
    {
        return text.to_owned();
    }
    MARKUP.replace_all(text, "$escaped").into_owned()
}

/// Among cells, a byte that is not UTF-8 is most likely Latin-1's no-break space. Replaces such bytes with spaces.
///
/// A byte that could be a picture's mark or a minus sign is left for the reader.
pub fn with_spaces_for_unreadable(text: &str) -> Option<String> {
    let could_be_minus = |word: &str| word.strip_prefix(UNREADABLE).is_some_and(|rest| rest.parse::<u64>().is_ok());
    let is_kept =
        text.trim_start().starts_with(['#', '!']) || is_picture_row(text) || text.split(' ').any(could_be_minus);
    (text.contains(UNREADABLE) && !is_kept).then(|| text.replace(UNREADABLE, " "))
}

/// The command of a LifeViewer script in this line that makes or kills cells.
pub fn cell_changing_command(text: &str) -> Option<&'static str> {
    let is_in_script = text.contains("[[ ");
    let commands = ["PASTE", "RANDOMIZE", "RANDOMISE", "KILLGLIDERS"];
    let is_same = |word: &str, command: &str| word == command || is_in_script && word.eq_ignore_ascii_case(command);
    commands.into_iter().find(|command| text.split(' ').any(|word| is_same(word, command)))
}

/// Whether a line of `-- `, which starts an e-mail's signature, is instead a picture's row of dead cells.
///
/// `before` is the last line that was not blank.
pub fn are_dashes_a_row(before: &str, after: Option<&str>) -> bool {
    let Some(after) = after.filter(|after| !after.trim().is_empty()) else { return is_picture_row(before) };
    let live_marks = |row: &str| row.chars().filter(|&mark| picture_cell(mark) == Some(true)).collect::<Vec<char>>();
    let known = live_marks(before);
    let is_first = before.is_empty() || before.starts_with(['#', '!']) || is_prose(before);
    let continues =
        is_picture_row(before) && (known.is_empty() || live_marks(after).iter().all(|mark| known.contains(mark)));
    is_picture_row(after) && (after.contains('-') || is_first || continues)
}
