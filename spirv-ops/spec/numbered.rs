//! Static tables by opcode. Low numbers index an array, and the few high ones are searched for, so
//! that a vendor's opcode 60000 costs one row.

/// The generator chooses how many numbers are `DENSE`, and counts the `SPARSE` rows after them.
pub(crate) struct Table<T, const DENSE: usize, const SPARSE: usize> {
    dense: [Option<T>; DENSE],
    sparse: [(u16, Option<T>); SPARSE],
}

impl<T: Copy, const DENSE: usize, const SPARSE: usize> Table<T, DENSE, SPARSE> {
    /// The rows are sorted by number.
    pub const fn new(rows: &[(u16, T)]) -> Self {
        let mut table = Self {
            dense: [None; DENSE],
            sparse: [(0, None); SPARSE],
        };
        let first_sparse = rows.len() - SPARSE;
        let mut at = 0;
        while at < rows.len() {
            let (number, value) = rows[at];
            if at < first_sparse {
                table.dense[number as usize] = Some(value);
            } else {
                table.sparse[at - first_sparse] = (number, Some(value));
            }
            at += 1;
        }
        table
    }

    #[inline]
    pub fn get(&self, number: u16) -> Option<T> {
        match self.dense.get(usize::from(number)) {
            Some(value) => *value,
            None if SPARSE == 0 => None,
            None => search(&self.sparse, number),
        }
    }

    pub const fn rows(&self) -> Rows<'_, T> {
        Rows {
            dense: &self.dense,
            sparse: &self.sparse,
        }
    }
}

/// A [`Table`] of any size.
pub(crate) struct Rows<'a, T> {
    dense: &'a [Option<T>],
    sparse: &'a [(u16, Option<T>)],
}

impl<T: Copy> Rows<'_, T> {
    #[inline]
    pub fn get(&self, number: u32) -> Option<T> {
        match self.dense.get(number as usize) {
            Some(value) => *value,
            None => search(self.sparse, number.try_into().ok()?),
        }
    }
}

#[cold]
fn search<T: Copy>(rows: &[(u16, Option<T>)], number: u16) -> Option<T> {
    let at = rows.binary_search_by_key(&number, |row| row.0).ok()?;
    rows[at].1
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn low_and_high_numbers_are_found_and_no_others() {
        let rows = [(0, 'a'), (2, 'b'), (9000, 'c'), (60000, 'd')];
        let table = Table::<char, 3, 2>::new(&rows);
        for number in 0..=u16::MAX {
            let expected = rows.iter().find(|row| row.0 == number).map(|row| row.1);
            assert_eq!(table.get(number), expected);
            assert_eq!(table.rows().get(number.into()), expected);
        }
        assert_eq!(table.rows().get(0x1_0000 + 9000), None);
    }
}
