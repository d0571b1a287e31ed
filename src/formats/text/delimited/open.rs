//! Settling the header and the types of a CSV or TSV input.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use base::{FormatSettings, Result, bail, error};
use column::{DataType, Field};

use super::convert::{Delimited, Origin, Spelling};
use super::fields::Grid;
use super::{Dialect, sniff};
use crate::registry::{Escaping, Heading};
use crate::text::cutter::Boundary;
use crate::text::guess::Guess;
use crate::text::kinds::{self, Rules};
use crate::text::sample::{Sample, numbered_name};
use crate::text::{Block, TextSchema};
use crate::write::csv_columns;

/// The first rows of an input, any of which may turn out to be its header.
struct Top {
    block: Block,
    /// The texts of up to two rows, and the offsets at which they end.
    rows: Vec<(Vec<String>, usize)>,
}

impl Top {
    fn read(sample: &mut Sample, dialect: Dialect, heading: Heading) -> Result<Option<Self>> {
        let Some(mut block) = sample.wait_for_block()? else { return Ok(None) };
        loop {
            let grid = Grid::of_block(&block, dialect)?;
            let is_wide = grid.rows().find(|row| !grid.is_blank(row)).is_some_and(|row| row.len() > 1);
            let rows = grid.rows().filter(|row| !is_wide || !grid.is_blank(row)).take(2);
            let rows = Vec::from_iter(rows.map(|row| (grid.texts(row.clone()), grid.offset(row.end))));
            match if rows.len() < heading as usize { sample.wait_for_block()? } else { None } {
                Some(next) => block.append(&next),
                None => return Ok(Some(Self { block, rows })),
            }
        }
    }

    fn names(&self) -> &[String] {
        &self.rows[0].0
    }

    /// The second row, if it is a row of types.
    fn types(&self) -> Result<Vec<DataType>> {
        match self.rows.get(1) {
            Some((types, _)) if types.len() == self.names().len() => {
                types.iter().map(|name| DataType::parse(name)).collect()
            }
            _ => bail!(IncorrectData, "the names are not followed by a type for each"),
        }
    }

    /// The block without the rows of a heading.
    fn below(&self, heading: Heading) -> Block {
        self.block.tail(self.rows.iter().take(heading as usize).next_back().map_or(0, |row| row.1))
    }
}

pub(in crate::text) fn open(mut sample: Sample, escaping: Escaping, heading: Heading) -> Result<TextSchema> {
    let (options, is_csv) = (sample.options, escaping == Escaping::Quotes);
    let settings = options.settings;
    let dialect = find_dialect(&mut sample, escaping)?;
    let mut syntax = new_syntax(dialect, settings);
    let Some(top) = Top::read(&mut sample, dialect, heading)? else {
        let Some(structure) = options.structure else {
            bail!(CannotExtractTableStructure, "cannot infer the columns of {}: it is empty", options.name);
        };
        syntax.columns = structure.iter().map(|field| Origin::Absent(field.data_type.clone())).collect();
        return Ok(sample.finish(structure.to_vec(), syntax));
    };
    syntax.width = top.names().len();
    let detects =
        if is_csv { settings.input_format_csv_detect_header } else { settings.input_format_tsv_detect_header };
    let may_have_heading = heading == Heading::None && detects;
    let has_types = heading == Heading::NamesAndTypes;
    let (heading, header) = match options.structure {
        Some(structure) => {
            let heading = if may_have_heading { declared_heading(&top, structure, is_csv) } else { heading };
            let names = (heading != Heading::None && settings.input_format_with_names_use_header).then(|| top.names());
            match_columns(&mut syntax, structure, names, settings).map_err(|error| top.block.locate(error, 0))?;
            (heading, structure.to_vec())
        }
        None if has_types || (may_have_heading && are_names(top.names()) && top.types().is_ok()) => {
            let types = top.types().map_err(|error| top.block.locate(error, top.rows[0].1))?;
            let header =
                Vec::from_iter(distinct_names(top.names()).zip(types).map(|(name, typed)| Field::new(name, typed)));
            syntax.columns =
                header.iter().enumerate().map(|(at, field)| Origin::field(at, field.clone(), None)).collect();
            (Heading::NamesAndTypes, header)
        }
        None => infer(&mut sample, &mut syntax, &top, heading, may_have_heading)?,
    };
    sample.start = top.below(heading).start;
    Ok(sample.finish(header, syntax))
}

fn find_dialect(sample: &mut Sample, escaping: Escaping) -> Result<Dialect> {
    let (options, is_csv) = (sample.options, escaping == Escaping::Quotes);
    let settings = options.settings;
    let lines =
        if is_csv { settings.input_format_csv_skip_first_lines } else { settings.input_format_tsv_skip_first_lines };
    let head = sample.head(lines.saturating_add(1))?;
    let newline = if options.sniffs { sniff::newline(head) } else { b'\n' };
    let mut skipped = head.split_inclusive(|&byte| byte == newline).take(lines as usize).map(<[u8]>::len).sum();
    let mut dialect = Dialect { escaping, delimiter: if is_csv { b',' } else { b'\t' }, newline };
    let mut notice = None;
    let is_one_column = options.structure.is_some_and(|structure| structure.len() == 1);
    match settings.format_csv_delimiter {
        Some(delimiter) if is_csv => dialect.delimiter = delimiter,
        None if is_csv && options.sniffs && !is_one_column => {
            dialect.delimiter = sniff::delimiter(&head[skipped..], dialect)
        }
        _ if !is_csv && options.sniffs && options.structure.is_none() => {
            let quoted = Dialect { escaping: Escaping::Quotes, ..dialect };
            dialect = if escaping == Escaping::Backslashes && sniff::has_quoted_names(&head[skipped..], quoted) {
                quoted
            } else {
                dialect
            };
            notice = sniff::other_delimiter(&head[skipped..], quoted).map(|delimiter| {
                format!(
                    "{} has no tabs; if `{}` parts its columns, read it as CSV.",
                    options.name,
                    char::from(delimiter)
                )
            });
        }
        _ => {}
    }
    if lines == 0 && options.sniffs && options.guesses_header && options.structure.is_none() {
        skipped = sniff::title(head, dialect);
        if !head[..skipped].trim_ascii().is_empty() {
            sample.notices.push(format!("Skipped the title above the header of {}.", options.name));
        }
    }
    sample.notices.extend(notice.filter(|_| options.guesses_header));
    sample.begin(Boundary::Delimited(dialect), skipped);
    Ok(dialect)
}

fn new_syntax(dialect: Dialect, settings: &FormatSettings) -> Delimited {
    let (null, empty_is_default, allows_any_width) = match dialect.escaping {
        Escaping::Quotes => (
            &settings.format_csv_null_representation,
            settings.input_format_csv_empty_as_default,
            settings.input_format_csv_allow_variable_number_of_columns,
        ),
        _ => (
            &settings.format_tsv_null_representation,
            settings.input_format_tsv_empty_as_default,
            settings.input_format_tsv_allow_variable_number_of_columns,
        ),
    };
    let spelling = Spelling {
        null: null.clone().into(),
        trims: settings.input_format_csv_trim_whitespaces,
        empty_is_default,
        null_is_default: settings.input_format_null_as_default,
    };
    Delimited {
        dialect,
        spelling,
        width: 0,
        allows_any_width,
        skips_empty_rows: false,
        unused_fields: 0,
        columns: Vec::new(),
    }
}

/// Under a declared structure, a first row is a header if it names all the columns, or nothing but columns.
fn declared_heading(top: &Top, structure: &[Field], is_csv: bool) -> Heading {
    let fields = structure.iter().flat_map(|field| if is_csv { csv_columns(field) } else { vec![field.clone()] });
    let declared: HashSet<String> = fields.map(|field| field.name).collect();
    let found: HashSet<String> = top.names().iter().cloned().collect();
    match (found.is_subset(&declared) && found.len() == top.names().len()) || declared.is_subset(&found) {
        true if top.types().is_ok() => Heading::NamesAndTypes,
        true => Heading::Names,
        false => Heading::None,
    }
}

/// Gives each declared column its field: by name if there are names, and otherwise in order.
fn match_columns(
    syntax: &mut Delimited,
    structure: &[Field],
    names: Option<&[String]>,
    settings: &FormatSettings,
) -> Result<()> {
    fn origin(field: &Field, splits: bool, find: &mut dyn FnMut(&Field, bool) -> Option<usize>) -> Origin {
        let is_split = splits && !field.data_type.fields().is_empty();
        match (find(field, is_split), &field.data_type) {
            (Some(position), _) => Origin::field(position, field.clone(), None),
            (None, DataType::Tuple(tuple)) if is_split => {
                let element = |(index, data_type): (usize, &DataType)| {
                    let name = tuple.names.get(index).cloned().unwrap_or_else(|| (index + 1).to_string());
                    origin(&Field::new(format!("{}.{name}", field.name), data_type.clone()), splits, find)
                };
                Origin::Tuple(tuple.types.iter().enumerate().map(element).collect())
            }
            (None, data_type) => Origin::Absent(data_type.clone()),
        }
    }

    let mut unused: HashMap<String, usize> = distinct_names(names.unwrap_or_default()).zip(0..).collect();
    let mut matched = 0;
    let mut find = |field: &Field, is_split: bool| {
        let position = if names.is_some() { unused.remove(&field.name) } else { (!is_split).then_some(matched) };
        matched += usize::from(position.is_some());
        position
    };
    let splits = syntax.dialect.escaping == Escaping::Quotes;
    syntax.columns = structure.iter().map(|field| origin(field, splits, &mut find)).collect();
    syntax.width = names.map_or(matched, <[String]>::len);
    match unused.iter().min_by_key(|(_, position)| **position) {
        Some((name, _)) if matched == 0 || !settings.input_format_skip_unknown_fields => {
            let error = match matched {
                0 => error!(IncorrectData, "the header, which begins with `{name}`, names none of the columns"),
                _ => error!(IncorrectData, "the header names `{name}`, which is not a column"),
            };
            Err(error.suggest(name, structure.iter().map(|field| &field.name)))
        }
        _ => Ok(()),
    }
}

fn infer(
    sample: &mut Sample,
    syntax: &mut Delimited,
    top: &Top,
    mut heading: Heading,
    may_have_heading: bool,
) -> Result<(Heading, Vec<Field>)> {
    let options = sample.options;
    let rules = Rules::delimited(options.settings, options.sniffs, syntax.dialect.escaping == Escaping::Quotes);
    let mut guesses = Vec::from_iter((0..syntax.width).map(|_| Guess::default()));
    let mut recurs = false;
    let quotes_all = options.sniffs && sniff::quotes_all(&Grid::of_block(&top.block, syntax.dialect)?);
    let style = Style { rules, is_typed_by_hand: options.sniffs, quotes_all };
    let mut next = Some(top.below(Heading::Names));
    while let Some(block) = next {
        let grid = Grid::of_block(&block, syntax.dialect)?;
        // Rows of the wrong width are left for the real pass to report.
        let mut rows = Vec::from_iter(grid.rows().filter(|row| row.len() == syntax.width || syntax.allows_any_width));
        rows.truncate(sample.rows_left());
        add_rows(&mut guesses, &grid, &rows, syntax, style);
        let is_all_text = guesses.iter().all(|guess| guess.data_type(rules).value_type().is_string());
        recurs |= block.number == 0
            && is_all_text
            && rows.iter().any(|row| {
                row.clone()
                    .zip(top.names())
                    .any(|(field, name)| *grid.text(&grid.cell(field, true)) == *name.as_bytes())
            });
        sample.count_rows(rows.len().max(1));
        next = sample.next_block()?;
    }
    if may_have_heading && are_names(top.names()) {
        let is_typed = guesses.iter().any(|guess| !guess.data_type(rules).value_type().is_string());
        let is_distinct = top.names().iter().collect::<HashSet<_>>().len() == syntax.width;
        if is_typed {
            heading = Heading::Names;
        } else if options.guesses_header && syntax.width > 1 && is_distinct && !recurs {
            heading = Heading::Names;
            let family = if syntax.dialect.escaping == Escaping::Quotes { "csv" } else { "tsv" };
            let otherwise = format!("if it is data, set input_format_{family}_detect_header = 0");
            sample.notices.push(format!("Took the first row of {} for its header; {otherwise}.", options.name));
        }
    }
    let names: Vec<String> = if heading == Heading::None {
        let grid = Grid::new(&top.block.data[..top.rows[0].1], syntax.dialect);
        add_rows(&mut guesses, &grid, &Vec::from_iter(grid.rows()), syntax, style);
        (0..syntax.width).map(|index| sample.column_name(index)).collect()
    } else {
        distinct_names(top.names()).collect()
    };
    let mut guesses = Vec::from_iter(names.into_iter().zip(guesses));
    if options.sniffs && heading == Heading::Names {
        // Each line may end in a delimiter, and a spreadsheet fills its empty rows with them.
        let unnamed =
            top.names().iter().zip(&guesses).rev().take_while(|(name, (_, guess))| name.is_empty() && guess.is_blank());
        syntax.unused_fields = unnamed.count().min(guesses.len() - 1);
        guesses.truncate(guesses.len() - syntax.unused_fields);
        syntax.skips_empty_rows = guesses.iter().any(|(_, guess)| !guess.data_type(rules).value_type().is_string());
    }
    let columns = sample.settle(&guesses, rules)?;
    for (position, ((field, is_inferred), (_, guess))) in columns.iter().zip(&guesses).enumerate() {
        syntax.columns.push(Origin::field(position, field.clone(), is_inferred.then(|| rules.settle(guess.kinds).1)));
    }
    Ok((heading, columns.into_iter().map(|column| column.0).collect()))
}

#[derive(Clone, Copy)]
struct Style {
    rules: Rules,
    is_typed_by_hand: bool,
    /// Where everything is in quotes, they do not mark text.
    quotes_all: bool,
}

fn add_rows(guesses: &mut [Guess], grid: &Grid, rows: &[Range<usize>], syntax: &Delimited, style: Style) {
    let rules = style.rules;
    let is_csv = syntax.dialect.escaping == Escaping::Quotes;
    for row in rows {
        for (guess, field) in guesses.iter_mut().zip(row.clone()).filter(|(guess, _)| !guess.is_plainly_text()) {
            let cell = grid.cell(field, true);
            match &grid.data[cell.range.clone()] {
                [] => guess.has_null |= syntax.spelling.empty_is_default,
                text if !cell.is_quoted && text.iter().eq(&syntax.spelling.null) => guess.has_null = true,
                [b'[' | b'{', ..] if is_csv => guess.add_nested_field(&grid.text(&cell), rules),
                text @ [b'[' | b'{' | b'(', ..] if !is_csv => guess.add_nested_field(text, rules),
                text => match kinds::of_bare(text) {
                    // A number with a comma needs its quotes, and any other has them because it is text.
                    kinds
                        if cell.is_quoted
                            && !style.quotes_all
                            && kinds & kinds::LOCAL_NUMBER == 0
                            && kinds != kinds::TEXT =>
                    {
                        guess.kinds |= kinds::of_quoted(text);
                    }
                    kinds if style.is_typed_by_hand => guess.add_typed_field(text, kinds),
                    kinds => guess.kinds |= kinds,
                },
            }
        }
    }
}

/// Whether a row could be a header: some of it is text, and the rest is empty.
fn are_names(row: &[String]) -> bool {
    let is_name = |text: &String| {
        kinds::of_bare(text.as_bytes()) == kinds::TEXT && !text.starts_with(['[', '{', '(']) && text != r"\N"
    };
    row.iter().any(|text| !text.is_empty()) && row.iter().all(is_name)
}

/// Numbers the names that are empty or repeated.
fn distinct_names(names: &[String]) -> impl Iterator<Item = String> {
    let (mut taken, mut counts) = (HashSet::new(), HashMap::new());
    names.iter().enumerate().map(move |(index, name)| {
        let stem = if name.is_empty() { numbered_name(index) } else { name.clone() };
        let (mut name, count) = (stem.clone(), counts.entry(stem.clone()).or_insert(1));
        while !taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        name
    })
}
