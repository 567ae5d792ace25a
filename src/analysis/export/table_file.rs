//! One repository's rows of one table, as a Parquet file.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::Origin;
use crate::store::Cell;
use crate::store::schema::Kind;

/// Only this many rows are held at once.
pub const ROWS_PER_GROUP: usize = 100_000;
/// In the file's metadata. It marks the file as one that an export may replace.
const OWNER_KEY: &str = "codalog.repository";

pub type Columns = [(&'static str, Kind)];

pub struct TableFile {
    writer: SerializedFileWriter<File>,
    /// The values of the columns that every table starts with.
    origin: [ByteArray; 2],
    kinds: Vec<Kind>,
    count: usize,
}

/// The repository for which an export has written the file at `path`, if one has.
pub fn owner(path: &Path) -> Option<String> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&File::open(path).ok()?).ok()?;
    let pairs = metadata.file_metadata().key_value_metadata()?;
    pairs.iter().find(|pair| pair.key == OWNER_KEY)?.value.clone()
}

impl TableFile {
    pub fn new(file: File, origin: &Origin, columns: &Columns) -> Result<Self> {
        let leading = [("repository", Kind::Text), ("revision", Kind::Text)];
        let fields = leading.iter().chain(columns).map(|&(name, kind)| field(name, kind));
        let schema = Type::group_type_builder("row").with_fields(fields.collect::<Result<_>>()?);
        let owner = KeyValue::new(OWNER_KEY.to_owned(), origin.repository.clone());
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_key_value_metadata(Some(vec![owner]));
        let writer =
            SerializedFileWriter::new(file, schema.build()?.into(), properties.build().into())?;
        Ok(Self {
            writer,
            origin: [origin.repository.as_str().into(), origin.revision.as_str().into()],
            kinds: columns.iter().map(|&(_, kind)| kind).collect(),
            count: 0,
        })
    }

    /// `cell` gives a row's value in a column.
    pub fn add<'c, Row>(
        &mut self,
        rows: impl Iterator<Item = Row>,
        cell: impl Fn(&Row, usize) -> Cell<'c>,
    ) -> Result<()> {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            self.add_group(&Vec::from_iter(rows.by_ref().take(ROWS_PER_GROUP)), &cell)?;
        }
        Ok(())
    }

    fn add_group<'c, Row>(
        &mut self,
        rows: &[Row],
        cell: impl Fn(&Row, usize) -> Cell<'c>,
    ) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for value in &self.origin {
            write::<ByteArrayType>(group.next_column()?, rows.iter().map(|_| Some(value.clone())))?;
        }
        for (position, kind) in self.kinds.iter().enumerate() {
            let column = group.next_column()?;
            let cells = rows.iter().map(|row| cell(row, position));
            match kind {
                Kind::Int | Kind::Id => write::<Int64Type>(column, cells.map(Cell::as_number))?,
                Kind::Bool => write::<BoolType>(column, cells.map(as_bool))?,
                Kind::Float => write::<DoubleType>(column, cells.map(as_float))?,
                Kind::Text | Kind::Vector => write::<ByteArrayType>(column, cells.map(as_bytes))?,
            }
        }
        group.close()?;
        self.count += rows.len();
        Ok(())
    }

    /// Gives the number of rows, once they are on the disk.
    pub fn finish(self) -> Result<usize> {
        self.writer.into_inner()?.sync_all()?;
        Ok(self.count)
    }
}

/// The type follows from the declaration alone, so it is the same whatever the rows are.
fn field(name: &str, kind: Kind) -> Result<Arc<Type>> {
    let (physical, logical) = match kind {
        Kind::Int | Kind::Id => (Physical::INT64, None),
        Kind::Bool => (Physical::BOOLEAN, None),
        Kind::Float => (Physical::DOUBLE, None),
        Kind::Text | Kind::Vector => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
    field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
}

fn write<T: DataType>(
    column: Option<SerializedColumnWriter>,
    values: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut column = column.expect("the schema has a field for each column");
    let mut present = Vec::new();
    let mut levels = Vec::new();
    for value in values {
        levels.push(i16::from(value.is_some()));
        present.extend(value);
    }
    column.typed::<T>().write_batch(&present, Some(&levels), None)?;
    column.close()
}

fn as_bool(cell: Cell) -> Option<bool> {
    (cell != Cell::Null).then(|| cell.is_true())
}

fn as_bytes(cell: Cell) -> Option<ByteArray> {
    cell.as_text().map(ByteArray::from)
}

/// A whole number is kept as an integer.
fn as_float(cell: Cell) -> Option<f64> {
    match cell {
        Cell::Float(bits) => Some(f64::from_bits(bits)),
        _ => cell.as_number().map(|number| number as f64),
    }
}
