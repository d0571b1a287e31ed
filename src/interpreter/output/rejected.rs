//! The file that gets the rows which a statement skipped for being broken.

use std::path::Path;
use std::time::SystemTime;

use base::access::locate;
use base::{Access, FormatSettings, Result, Settings, bail};
use column::{Chunk, ColumnBuilder, Header, Value, parse_structure};
use formats::{Format, RejectedRow};
use sources::output::{Content, Outfile, OutfileMode, Target, cannot_write};
use syntax::ast;

use super::client::Client;

const STRUCTURE: &str =
    "time DateTime, database Nullable(String), table Nullable(String), offset UInt32, reason String, raw_data String";

/// It is made before any row is read, so that a statement does not skip rows and then find no place for them.
pub struct RejectedFile {
    path: String,
    /// Whether the name that was asked for was taken.
    is_renamed: bool,
    file: Outfile,
    format: &'static Format,
    header: Header,
    settings: FormatSettings,
}

impl RejectedFile {
    /// `None` if the settings ask for none.
    pub fn create(settings: &Settings) -> Result<Option<Self>> {
        let is_read_only = settings.readonly > 0 && Access::current().is_confined();
        let settings = &settings.formats;
        let mut path = settings.input_format_record_errors_file_path.clone();
        if path.is_empty() {
            return Ok(None);
        } else if is_read_only {
            bail!(Readonly, "a read-only statement cannot write the file of `input_format_record_errors_file_path`");
        }
        // As in ClickHouse, the rows of an earlier statement are kept.
        let is_renamed = is_taken(&path);
        while is_taken(&path) {
            path += "_new";
        }
        let format = Format::by_name(&settings.errors_output_format)?;
        let header = parse_structure(STRUCTURE)?.into();
        let target = Target { path: &path, mode: OutfileMode::Refuse, compression: None, level: None, bucket: None };
        let content = Content { format, header: &header, is_declared: false, settings };
        let (file, _) = Outfile::create(target, content)?;
        Ok(Some(Self { path, is_renamed, file, format, header, settings: settings.clone() }))
    }

    /// `database` is the current one.
    pub fn write(
        mut self,
        rows: Vec<RejectedRow>,
        statement: &ast::Statement,
        database: &str,
        client: &mut dyn Client,
    ) -> Result<()> {
        if rows.is_empty() && self.is_renamed {
            return Ok(());
        }
        let time = Value::Int(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().into());
        let [database, table] = match statement {
            ast::Statement::Insert(insert) if let ast::InsertTarget::Table(name) = &insert.target => {
                [name.database.as_ref().map_or(database, |named| &named.text), &name.table.text].map(Value::from)
            }
            _ => [Value::Null, Value::Null],
        };
        let mut builders = Vec::from_iter(self.header.iter().map(|field| ColumnBuilder::new(&field.data_type)));
        let count = rows.len();
        for RejectedRow { line, reason, text } in rows {
            let line = Value::Int(line.min(u32::MAX.into()).into());
            let values = [&time, &database, &table, &line, &reason.as_str().into(), &Value::Bytes(text)];
            builders.iter_mut().zip(values).for_each(|(builder, value)| builder.push(value));
        }
        let chunk = Chunk::new(builders.into_iter().map(ColumnBuilder::finish).collect(), count);
        let bytes = self.format.to_bytes(&self.header, &[chunk], &self.settings)?;
        self.file.stream().write_all(&bytes).map_err(|cause| cannot_write(&format!("`{}`", self.path), cause))?;
        self.file.close(&self.path)?.commit()?;
        if self.is_renamed {
            client.notify(&format!("The skipped rows are in `{}`, since the name that was given is taken.", self.path));
        }
        Ok(())
    }
}

/// A stream, such as `/dev/stderr`, can take more.
fn is_taken(path: &str) -> bool {
    locate(Path::new(path)).is_ok_and(|path| path.is_file()) && !path.starts_with("/dev/")
}
