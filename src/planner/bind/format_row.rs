//! `formatRow`, which the planner provides because it needs the names of its arguments and the writers of formats.

use base::{Code, Error, FormatSettings, Result, bail};
use column::{Buffer, Chunk, Column, DataType, Field, Header, Scalar, Strings};
use expr::function::limits::check_size;
use expr::{Expr, Kernel};
use formats::{Format, Summary};
use syntax::ast;

use super::Binder;

impl Binder<'_> {
    /// Each row of the arguments after the first, written as a whole result in the format that the first names.
    pub(super) fn format_row(&mut self, name: &'static str, arguments: &[ast::Expr]) -> Result<Expr> {
        let [format, written @ ..] = arguments else { bail!(NumberOfArgumentsDoesntMatch, "{name} takes a format") };
        let format = self.constant(format, "the name of a format")?;
        let Some(format_name) = format.value.as_bytes() else {
            bail!(IllegalTypeOfArgument, "the first argument of {name} must be the name of a format");
        };
        let mut fields = Vec::new();
        let mut values = Vec::new();
        for argument in written {
            let columns = match self.several_columns(argument)? {
                Some(columns) => columns,
                None => vec![super::NamedExpr { name: column_name(argument), expr: self.expression(argument)? }],
            };
            fields.extend(columns.iter().map(|column| Field::new(&column.name, column.expr.data_type().clone())));
            values.extend(columns.into_iter().map(|column| column.expr));
        }
        if fields.is_empty() {
            bail!(NumberOfArgumentsDoesntMatch, "{name} takes a format and at least one value");
        }
        // Calls on equal arguments are taken to be equal, so all that tells two apart must be among those.
        values.extend(fields.iter().map(|field| Expr::from(Scalar::string(field.name.as_str()))));
        values.push(format.clone().into());
        let writer = RowFormat {
            format: Format::by_name(&String::from_utf8_lossy(format_name))?,
            header: fields.into(),
            settings: self.settings.formats.clone(),
            keeps_newline: name == "formatRow",
        };
        writer.format.writer(&writer.header, &writer.settings)?;
        let kernel = Kernel::new(DataType::String, move |args| {
            writer.write_each(&Chunk::new(args.columns()[..writer.header.len()].to_vec(), args.rows()))
        });
        Ok(kernel.taking_nulls().call(name, values))
    }
}

fn column_name(argument: &ast::Expr) -> String {
    match (&argument.alias, &argument.kind) {
        (Some(alias), _) => alias.text.clone(),
        (_, ast::ExprKind::Identifier(parts)) if let Some(last) = parts.last() => last.text.clone(),
        _ => argument.column_name(),
    }
}

struct RowFormat {
    format: &'static Format,
    header: Header,
    settings: FormatSettings,
    keeps_newline: bool,
}

impl RowFormat {
    fn write_each(&self, rows: &Chunk) -> Result<Column> {
        let mut text = Vec::new();
        let mut ends = Vec::new();
        // Where each row makes just one line, all are written at once and then cut apart.
        if self.format.is_lines() && self.is_bare()? {
            self.write(rows, &mut text)?;
            ends.extend((1..=text.len()).filter(|&end| text[end - 1] == b'\n'));
        }
        if ends.len() != rows.rows || ends.last() != Some(&text.len()) {
            text.clear();
            ends.clear();
            for row in 0..rows.rows {
                self.write(&rows.slice(row..row + 1), &mut text)?;
                ends.push(text.len());
                base::watch::check()?;
            }
        }
        let starts = [0].into_iter().chain(ends.iter().copied());
        let cut = |(start, end)| start..end - usize::from(!self.keeps_newline && text[start..end].ends_with(b"\n"));
        let ranges = Vec::from_iter(starts.zip(ends.iter().copied()).map(cut));
        Ok(Strings::from_ranges(Buffer::from_vec(text), ranges).into())
    }

    /// Whether the format puts nothing around or between its rows.
    fn is_bare(&self) -> Result<bool> {
        let defaults =
            |rows| Chunk::new(self.header.iter().map(|field| field.data_type.default_column(rows)).collect(), rows);
        let (mut apart, mut together) = (Vec::new(), Vec::new());
        self.write(&defaults(1), &mut apart)?;
        self.write(&defaults(2), &mut together)?;
        Ok(apart.ends_with(b"\n") && together == apart.repeat(2))
    }

    fn write(&self, rows: &Chunk, out: &mut Vec<u8>) -> Result<()> {
        let mut writer = self.format.writer(&self.header, &self.settings)?;
        let encoded = writer.encoder().map(|encoder| encoder.encode(rows)).transpose()?;
        let written =
            writer.write(encoded.as_ref().unwrap_or(rows), out).and_then(|()| writer.finish(&Summary::default(), out));
        written.map_err(|cause| Error::io(Code::CannotWriteToFileDescriptor, format_args!("format a row"), cause))?;
        check_size(out.len())
    }
}
