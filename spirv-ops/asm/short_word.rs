//! Words of a text that are short enough to compare and to read as a number without a loop.

/// The bytes of a key. The last holds the length.
const SIZE: usize = 32;
const CACHE_BITS: u32 = 9;

/// A window into this keeps so many bytes of a word.
static MASKS: [u8; 2 * SIZE] = {
    let mut masks = [0; 2 * SIZE];
    let mut at = 0;
    while at < SIZE {
        masks[at] = 0xff;
        at += 1;
    }
    masks
};

#[derive(Clone, Copy, Default)]
pub(super) struct ShortWord([u64; SIZE / 8]);

impl ShortWord {
    /// The first `length` bytes. `None` if they are too many, or too near the end of the text.
    #[inline(always)]
    pub fn new(text: &[u8], length: usize) -> Option<Self> {
        let window = text.first_chunk::<SIZE>().filter(|_| length < SIZE)?;
        let mask = MASKS[SIZE - length..].first_chunk::<SIZE>()?;
        let part = |index: usize| {
            let of = |bytes: &[u8; SIZE]| u64::from_le_bytes(bytes.as_chunks().0[index]);
            of(window) & of(mask)
        };
        Some(Self([
            part(0),
            part(1),
            part(2),
            part(3) | (length as u64) << 56,
        ]))
    }
}

/// What some recent words stand for. Each word has one place, which it may lose to another.
pub(super) struct WordCache<T>(alloc::vec::Vec<(ShortWord, Option<T>)>);

impl<T: Copy> WordCache<T> {
    pub fn new() -> Self {
        Self(alloc::vec![(ShortWord::default(), None); 1 << CACHE_BITS])
    }

    /// What the word stands for, if that is known. The caller fills it in otherwise.
    #[inline(always)]
    pub fn slot(&mut self, word: ShortWord) -> &mut Option<T> {
        let [a, b, c, d] = word.0;
        let mixed = a ^ b.rotate_left(13) ^ c.rotate_left(26) ^ d;
        let hash = (mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (own, value) = &mut self.0[(hash >> (u64::BITS - CACHE_BITS)) as usize];
        // Comparing the arrays would move them through memory.
        let [e, f, g, h] = own.0;
        if (a ^ e) | (b ^ f) | (c ^ g) | (d ^ h) != 0 {
            *own = word;
            *value = None;
        }
        value
    }
}

/// The number that a name spells in plain decimal, with no zero in front.
#[inline]
pub(super) fn plain_number(name: &[u8]) -> Option<u32> {
    if !matches!(name, [b'1'..=b'9', ..] | [b'0']) || name.len() > 10 {
        return None;
    }
    let append = |number: u64, byte: &u8| {
        byte.is_ascii_digit()
            .then(|| number * 10 + u64::from(byte - b'0'))
    };
    name.iter().try_fold(0, append)?.try_into().ok()
}

/// [`plain_number`] of the first `length` bytes, with up to eight digits read at once.
#[inline]
pub(super) fn leading_number(text: &[u8], length: usize) -> Option<u32> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let (Some(&window @ [b'1'..=b'9', ..]), 1..=8) = (text.first_chunk::<8>(), length) else {
        return plain_number(&text[..length]);
    };
    // The shift drops what follows the word, and puts zeros before it.
    let digits = (u64::from_le_bytes(window) ^ (0x30 * EACH)) << (8 * (8 - length));
    if (digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH) != 0 {
        return None;
    }
    let twos = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) as u32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::format;

    #[test]
    fn digits_read_at_once_give_the_same_number() {
        let words = "0 7 07 10 4a 1: 1/ 9_9 12345 99999999 100000000 4294967295 4294967296 1\u{ff}";
        for word in words.split(' ') {
            let text = format!("{word} 12345678");
            let wanted = word.parse().ok().filter(|_| word != "07");
            assert_eq!(
                leading_number(text.as_bytes(), word.len()),
                wanted,
                "{word}"
            );
        }
    }

    #[test]
    fn only_the_word_itself_counts() {
        let word = |text: &str, length| {
            ShortWord::new(format!("{text:40}").as_bytes(), length).map(|word| word.0)
        };
        assert_eq!(word("OpLoad %a", 6), word("OpLoad %b", 6));
        assert_ne!(word("OpLoad\0", 7), word("OpLoad", 6));
        assert!(word("", 31).is_some() && word("", 32).is_none());
    }
}
