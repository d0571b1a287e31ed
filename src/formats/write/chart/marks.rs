//! What tells the series of a panel apart in text: a colour, and a symbol for where there are no colours.

use base::readable::shortened;
use unicode_width::UnicodeWidthStr;

use super::panel::MAX_SERIES;

const SYMBOLS: [char; MAX_SERIES] = ['●', '▲', '■', '◆', '○', '△', '□', '◇'];
/// The terminal's own, so that they suit its background.
const COLOURS: [u8; MAX_SERIES] = [34, 33, 32, 35, 36, 31, 94, 90];

#[derive(Clone, Copy)]
pub struct Marks {
    pub has_colour: bool,
}

impl Marks {
    pub fn symbol(series: usize) -> char {
        SYMBOLS[series]
    }

    pub fn painted(self, text: &str, series: usize) -> String {
        if self.has_colour { format!("\x1b[{}m{text}\x1b[0m", COLOURS[series]) } else { text.into() }
    }

    pub fn legend(self, names: &[String], width: usize) -> Vec<String> {
        let mut lines = Vec::<String>::new();
        let mut room = 0;
        for (series, name) in names.iter().enumerate() {
            let name = shortened(name, width / 2);
            let needed = name.width() + "  x ".len();
            if needed > room {
                lines.push(String::new());
                room = width;
            }
            room -= needed;
            let entry = format!("  {} {name}", self.painted(&Self::symbol(series).to_string(), series));
            lines.last_mut().into_iter().for_each(|line| *line += &entry);
        }
        lines
    }
}
