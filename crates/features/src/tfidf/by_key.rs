//! A hash table for the keys of terms, whose memory can be fetched ahead of use.
//!
//! A large vocabulary does not fit in the processor's cache. Waiting for one slot after another,
//! as a general table must, then takes most of the time of both passes.

/// No key has its low bits set.
const EMPTY: u64 = u64::MAX;

/// Open addressing with linear probing. Keys are hashes already.
pub struct ByKey<T> {
    slots: Vec<(u64, T)>,
    len: usize,
}

fn slots_for(count: usize) -> usize {
    (2 * count + 2).next_power_of_two()
}

/// Whether some keys are spread as hashes are. Others could make a table take quadratic time.
pub fn are_hashes(mut keys: impl Iterator<Item = u64>, count: usize) -> bool {
    const RUN: usize = 1024;
    let slots = slots_for(count);
    let mut filled = vec![0; slots.div_ceil(RUN)];
    keys.all(|key| {
        let run = &mut filled[((key >> super::terms::LOW_BITS) as usize & (slots - 1)) / RUN];
        *run += 1;
        key.trailing_zeros() >= super::terms::LOW_BITS && *run < RUN * 3 / 4
    })
}

impl<T: Copy + Default> ByKey<T> {
    /// A table that holds `count` keys without growing.
    pub fn with_room(count: usize) -> Self {
        Self { slots: vec![(EMPTY, T::default()); slots_for(count)], len: 0 }
    }

    /// Brings the slots of these keys into the cache, many at a time.
    #[inline]
    pub fn fetch(&self, keys: impl Iterator<Item = u64>) {
        std::hint::black_box(keys.fold(0, |all, key| all ^ self.slots[self.home(key)].0));
    }

    #[inline]
    pub fn get_or(&self, key: u64, absent: T) -> T {
        let (found, value) = self.slots[self.place(key)];
        std::hint::select_unpredictable(found == key, value, absent)
    }

    /// The value of a key, which is the default if the key is new.
    #[inline]
    pub fn value(&mut self, key: u64) -> &mut T {
        if 3 * self.len >= 2 * self.slots.len() - 3 {
            self.grow();
        }
        let place = self.place(key);
        let (held, value) = &mut self.slots[place];
        self.len += usize::from(*held == EMPTY);
        *held = key;
        value
    }

    pub fn into_entries(self) -> impl Iterator<Item = (u64, T)> {
        self.slots.into_iter().filter(|slot| slot.0 != EMPTY)
    }

    #[cold]
    fn grow(&mut self) {
        let larger = Self { len: self.len, ..Self::with_room(self.slots.len() - 1) };
        for entry in std::mem::replace(self, larger).into_entries() {
            let place = self.place(entry.0);
            self.slots[place] = entry;
        }
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        (key >> super::terms::LOW_BITS) as usize & (self.slots.len() - 1)
    }

    /// The slot that has the key, or else the empty one that it would take.
    #[inline]
    fn place(&self, key: u64) -> usize {
        let mut place = self.home(key);
        // One branch for both ends of the search, since which of them comes cannot be predicted.
        while (self.slots[place].0 ^ key).min(!self.slots[place].0) != 0 {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rarefind_core::Seed;
    use std::collections::BTreeMap;

    #[test]
    fn counts_as_a_map_does() {
        let key = |at: u64| Seed(at % 3001 * (at % 7)).at(0).0 << super::super::terms::LOW_BITS;
        let (mut table, mut map) = (ByKey::<u32>::with_room(0), BTreeMap::new());
        for at in 0..20_000 {
            assert_eq!(table.get_or(key(at), 0), map.get(&key(at)).copied().unwrap_or(0));
            *table.value(key(at)) += 1;
            *map.entry(key(at)).or_insert(0) += 1;
        }
        assert_eq!(table.into_entries().collect::<BTreeMap<_, _>>(), map);
    }
}
