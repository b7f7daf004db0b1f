//! Lists that vectors can filter: one array for each field of a record.

use fearless_simd::prelude::*;

/// The widest vector of `u32`. Every field has this much room past its last value.
const SLACK: usize = 16;

/// Some lanes of a vector. Each instruction set reads one of the two forms, and the compiler drops the other.
#[derive(Clone, Copy)]
pub struct Chosen<S: Simd> {
    mask: S::mask32s,
    bits: u64,
}

impl<S: Simd> Chosen<S> {
    #[inline(always)]
    pub fn new(mask: S::mask32s) -> Self {
        Self { mask, bits: mask.to_bitmask() }
    }
}

/// Compress-and-store: writes the `chosen` lanes of each field side by side from `at`, and returns how many they are.
/// It writes a whole vector, so each field needs that much room at `at`.
#[inline(always)]
pub fn pack<S: Simd, const FIELDS: usize>(
    fields: &mut [impl AsMut<[u32]>; FIELDS],
    at: usize,
    mut record: [S::u32s; FIELDS],
    chosen: Chosen<S>,
) -> usize {
    // With no store between them, the fields share one look at the table of shuffles.
    for value in &mut record {
        *value = compress::<S>(*value, chosen);
    }
    for (field, value) in fields.iter_mut().zip(record) {
        value.store_slice(&mut field.as_mut()[at..at + S::u32s::LEN]);
    }
    chosen.bits.count_ones() as usize
}

/// Moves the `chosen` lanes to the front, and leaves values of no meaning in the others.
#[inline(always)]
fn compress<S: Simd>(values: S::u32s, chosen: Chosen<S>) -> S::u32s {
    #[cfg(target_arch = "x86_64")]
    if let fearless_simd::Level::Avx2(avx2) = values.token().level() {
        let front = avx2::compress(avx2, SimdBase::from_slice(avx2, values.as_slice()), chosen.bits as u8);
        return S::u32s::from_slice(values.token(), front.as_slice());
    }
    values.compress(chosen.mask)
}

/// The library's `compress` also clears the other lanes, which on AVX2 takes more instructions than the shuffle.
#[cfg(target_arch = "x86_64")]
mod avx2 {
    use fearless_simd::{Avx2, prelude::*, u32x8};

    #[repr(align(32))]
    struct Shuffles([[u32; 8]; 256]);

    /// For each byte, the places of its set bits.
    const SET_BITS: &Shuffles = &{
        let (mut places, mut byte) = ([[0; 8]; 256], 1usize);
        while byte < 256 {
            let highest = byte.ilog2();
            places[byte] = places[byte ^ 1 << highest];
            places[byte][byte.count_ones() as usize - 1] = highest;
            byte += 1;
        }
        Shuffles(places)
    };

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn compress(avx2: Avx2, values: u32x8<Avx2>, chosen: u8) -> u32x8<Avx2> {
            let shuffle = u32x8::load_array_ref(avx2, &SET_BITS.0[usize::from(chosen)]);
            std::arch::x86_64::_mm256_permutevar8x32_epi32(values.into(), shuffle.into()).simd_into(avx2)
        }
    );
}

pub struct Records<const FIELDS: usize> {
    fields: [Vec<u32>; FIELDS],
    len: usize,
}

impl<const FIELDS: usize> Default for Records<FIELDS> {
    fn default() -> Self {
        Self { fields: [const { Vec::new() }; FIELDS], len: 0 }
    }
}

impl<const FIELDS: usize> Records<FIELDS> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn fields(&self) -> [&[u32]; FIELDS] {
        self.fields.each_ref().map(|field| &field[..self.len])
    }

    /// The fields, with at least [`SLACK`] values of no meaning after them, unless nothing was ever written.
    pub fn fields_with_slack(&self) -> [&[u32]; FIELDS] {
        self.fields.each_ref().map(Vec::as_slice)
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn extend(&mut self, records: impl ExactSizeIterator<Item = [u32; FIELDS]>) {
        let mut writer = self.writer(records.len());
        for record in records {
            writer.set(0, record);
            writer.advance(1);
        }
    }

    /// Calls `visit` with each vector of records, and the lanes of it that lie before the end.
    #[inline(always)]
    pub fn for_each_vector<S: Simd>(&self, simd: S, mut visit: impl FnMut([S::u32s; FIELDS], S::mask32s)) {
        let (len, room) = (self.len, self.fields[0].len());
        let fields = self.fields.each_ref().map(|field| &field[..room]);
        let lane = S::u32s::from_fn(simd, |lane| lane as u32);
        let whole = len - len % S::u32s::LEN;
        for at in (0..whole).step_by(S::u32s::LEN) {
            visit(vector_at(simd, fields, at), S::mask32s::splat(simd, true));
        }
        if whole < len {
            visit(vector_at(simd, fields, whole), lane.simd_lt((len - whole) as u32));
        }
    }

    /// Makes room for `more` records.
    #[inline(always)]
    pub fn writer(&mut self, more: usize) -> Writer<'_, FIELDS> {
        if self.fields[0].len() < self.len + more + SLACK {
            self.grow(self.len + more);
        }
        let room = self.fields[0].len();
        // `array::map` is not always inlined.
        let mut fields: [&mut [u32]; FIELDS] = std::array::from_fn(|_| Default::default());
        for (slice, field) in fields.iter_mut().zip(&mut self.fields) {
            *slice = &mut field[..room];
        }
        Writer { fields, len: self.len, owner: &mut self.len }
    }

    #[cold]
    fn grow(&mut self, records: usize) {
        let room = records + records / 4 + SLACK;
        for field in &mut self.fields {
            // The models of memory count on no more than this.
            field.reserve_exact(room - field.len());
            field.resize(room, 0);
        }
    }
}

#[inline(always)]
fn vector_at<S: Simd, const FIELDS: usize>(simd: S, fields: [&[u32]; FIELDS], at: usize) -> [S::u32s; FIELDS] {
    let mut record = [S::u32s::splat(simd, 0); FIELDS];
    for (value, field) in record.iter_mut().zip(fields) {
        *value = S::u32s::from_slice(simd, &field[at..at + S::u32s::LEN]);
    }
    record
}

/// Appends to [`Records`]. Its copies of the pointers and the length stay in registers.
pub struct Writer<'a, const FIELDS: usize> {
    fields: [&'a mut [u32]; FIELDS],
    len: usize,
    owner: &'a mut usize,
}

impl<const FIELDS: usize> Writer<'_, FIELDS> {
    /// Appends the chosen lanes. Any fields past those of `record` get values of no meaning.
    #[inline(always)]
    pub fn push<S: Simd, const GIVEN: usize>(&mut self, record: [S::u32s; GIVEN], chosen: S::mask32s) {
        let fields = self.fields.first_chunk_mut().expect("a record has no more fields than its list");
        self.len += pack::<S, GIVEN>(fields, self.len, record, Chosen::new(chosen));
    }

    /// Writes a record `offset` places past the end.
    #[inline(always)]
    pub fn set(&mut self, offset: usize, record: [u32; FIELDS]) {
        self.fields.iter_mut().zip(record).for_each(|(field, value)| field[self.len + offset] = value);
    }

    #[inline(always)]
    pub fn advance(&mut self, records: usize) {
        self.len += records;
    }
}

impl<const FIELDS: usize> Drop for Writer<'_, FIELDS> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.owner = self.len;
    }
}
