//! Text in aligned columns.

use crate::io;
use std::iter;

/// A longer cell pushes the rest of its row aside, and not the whole column.
const MAX_COLUMN_WIDTH: usize = 60;
const GAP: usize = 2;

pub struct Table<const COLUMNS: usize> {
    rows: Vec<[String; COLUMNS]>,
}

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        Self {
            rows: vec![headings.map(String::from)],
        }
    }

    pub fn row(&mut self, cells: [String; COLUMNS]) {
        self.rows.push(cells.map(io::inert));
    }

    /// Writes a blank line and the table, without its empty columns. An empty table is left out.
    pub fn write(&self, indent: usize, out: &mut String) {
        if self.rows.len() == 1 {
            return;
        }
        let is_used = |&column: &usize| self.rows[1..].iter().any(|row| !row[column].is_empty());
        let columns: Vec<_> = (0..COLUMNS)
            .filter(is_used)
            .map(|it| (it, self.width(it)))
            .collect();
        out.push('\n');
        for row in &self.rows {
            let mut padding = indent;
            for &(column, width) in &columns {
                let cell = &row[column];
                if !cell.is_empty() {
                    out.extend(iter::repeat_n(' ', padding));
                    out.push_str(cell);
                    padding = 0;
                }
                padding += width.saturating_sub(cell.chars().count()) + GAP;
            }
            out.push('\n');
        }
    }

    fn width(&self, column: usize) -> usize {
        let widths = self.rows.iter().map(|row| row[column].chars().count());
        widths
            .filter(|&it| it <= MAX_COLUMN_WIDTH)
            .max()
            .unwrap_or(0)
    }
}
