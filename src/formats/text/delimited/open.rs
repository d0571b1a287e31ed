//! Settling the dialect and the columns of a CSV or TSV input.

use base::{FormatSettings, Result, bail};
use column::Field;

use super::convert::{Delimited, Origin, Spelling};
use super::fields::Grid;
use super::heading::{Top, are_names, declared_heading, distinct_names, match_columns};
use super::infer::infer;
use super::{Dialect, sniff};
use crate::DelimitedLayout;
use crate::read::check_stated_types;
use crate::registry::{Escaping, Heading};
use crate::text::TextSchema;
use crate::text::cutter::Boundary;
use crate::text::sample::Sample;

pub(in crate::text) fn open(mut sample: Sample, escaping: Escaping, heading: Heading) -> Result<TextSchema> {
    let (options, is_csv) = (sample.options, escaping == Escaping::Quotes);
    let settings = options.settings;
    let dialect = find_dialect(&mut sample, escaping)?;
    let mut syntax = Delimited { keeps_blank_rows: !options.sniffs, ..new_syntax(dialect, is_csv, settings) };
    let Some(top) = Top::read(&mut sample, dialect, heading)? else {
        let Some(structure) = options.structure else {
            bail!(CannotExtractTableStructure, "cannot infer the columns of {}: it is empty", options.name);
        };
        syntax.columns = structure.iter().map(|field| Origin::Absent(field.data_type.clone())).collect();
        return Ok(sample.finish(structure.to_vec(), syntax));
    };
    syntax.width = top.names().len();
    let grid = Grid::of_block(&top.block, dialect)?;
    let allows_final_delimiter = |width| is_csv && (!options.sniffs || sniff::has_final_delimiters(&grid, width));
    syntax.allows_final_delimiter = allows_final_delimiter(syntax.width);
    let detects =
        if is_csv { settings.input_format_csv_detect_header } else { settings.input_format_tsv_detect_header };
    let may_have_heading = heading == Heading::None && detects;
    let has_types = heading == Heading::NamesAndTypes;
    let (heading, header) = match options.structure {
        Some(structure) => {
            let heading = if may_have_heading { declared_heading(&top, structure, is_csv, options) } else { heading };
            let names = (heading != Heading::None && settings.input_format_with_names_use_header).then(|| top.names());
            if heading == Heading::NamesAndTypes && settings.input_format_with_types_use_header {
                let checked = top.types().and_then(|types| check_stated_types(top.names(), &types, structure));
                checked.map_err(|error| top.block.locate(error, top.rows[0].1))?;
            }
            match_columns(&mut syntax, structure, names, settings).map_err(|error| top.block.locate(error, 0))?;
            syntax.allows_final_delimiter = allows_final_delimiter(syntax.width);
            (heading, structure.to_vec())
        }
        None if has_types || (may_have_heading && are_names(top.names()) && top.types().is_ok()) => {
            let types = top.types().map_err(|error| top.block.locate(error, top.rows[0].1))?;
            let header =
                Vec::from_iter(distinct_names(top.names()).zip(types).map(|(name, typed)| Field::new(name, typed)));
            syntax.columns =
                header.iter().enumerate().map(|(at, field)| Origin::field(at, field.clone(), None, settings)).collect();
            (Heading::NamesAndTypes, header)
        }
        None => infer(&mut sample, &mut syntax, &top, heading, may_have_heading)?,
    };
    sample.start = top.below(heading).start;
    let layout = DelimitedLayout {
        escaping: dialect.escaping,
        delimiter: dialect.delimiter,
        newline: dialect.newline,
        width: (!syntax.allows_any_width).then_some(top.names().len()),
        has_final_delimiters: options.sniffs && syntax.allows_final_delimiter,
        names: if heading == Heading::None { Vec::new() } else { top.names().to_vec() },
        are_names_guessed: may_have_heading
            && options.structure.is_none()
            && header.iter().all(|field| field.data_type.value_type().is_string()),
        has_decimal_commas: syntax.columns.iter().any(Origin::has_decimal_commas),
    };
    Ok(TextSchema { layout: Some(layout), ..sample.finish(header, syntax) })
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
    if is_csv && !settings.format_csv_allow_double_quotes {
        dialect.escaping = Escaping::None;
    }
    let mut notice = None;
    let is_one_column = options.structure.is_some_and(|structure| structure.len() == 1);
    match settings.format_csv_delimiter {
        Some(delimiter) if is_csv => dialect.delimiter = delimiter,
        None if is_csv && options.sniffs && !is_one_column => {
            dialect.delimiter = sniff::delimiter(&head[skipped..], dialect)
        }
        _ if !is_csv && options.sniffs && options.structure.is_none() => {
            let quoted = Dialect { escaping: Escaping::Quotes, ..dialect };
            if escaping == Escaping::Backslashes {
                dialect.escaping = sniff::tab_escaping(&head[skipped..], quoted);
            }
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
    let skips_final_lines = match is_csv {
        true => settings.input_format_csv_skip_trailing_empty_lines,
        false => settings.input_format_tsv_skip_trailing_empty_lines,
    };
    sample.begin(Boundary::Delimited { dialect, skips_final_lines }, skipped);
    Ok(dialect)
}

fn new_syntax(dialect: Dialect, is_csv: bool, settings: &FormatSettings) -> Delimited {
    // A spreadsheet that quotes the fields of TSV spells the rest as in CSV too.
    let is_like_csv = is_csv || dialect.escaping == Escaping::Quotes;
    let (null, empty_is_default, allows_any_width) = match is_like_csv {
        true => (
            &settings.format_csv_null_representation,
            settings.input_format_csv_empty_as_default,
            settings.input_format_csv_allow_variable_number_of_columns,
        ),
        false => (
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
        keeps_blank_rows: false,
        allows_final_delimiter: false,
        forgives_bad_values: is_like_csv && settings.input_format_csv_use_default_on_bad_values,
        repeated_header: None,
        skips_empty_rows: false,
        unused_fields: 0,
        columns: Vec::new(),
    }
}
