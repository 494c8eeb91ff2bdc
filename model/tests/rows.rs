//! The row codecs, against a plain map.

use std::collections::BTreeMap;

use lexassoc_model::format::{counts, pnpmi};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Dense first columns, a sparse middle and a few far ones, as in real rows.
fn cells() -> impl Strategy<Value = BTreeMap<u32, u64>> {
    let column = prop_oneof![0..300u32, 0..5000u32, 65_000..66_000u32, 0..u32::MAX - 1];
    let count = prop_oneof![200 => 1..3u64, 50 => 1..70_000u64, 1 => 1..u64::MAX];
    prop::collection::btree_map(column, count, 0..700)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default()
    })]

    #[test]
    fn rows_give_back_their_cells(cells in cells(), start in 0..70_000u32, length: u32) {
        let (columns, numbers): (Vec<u32>, Vec<u64>) = cells.iter().map(|(&c, &n)| (c, n)).unzip();
        let value = |count: u64| count as u16 | 1;
        let (mut counted, mut scored) = (Vec::new(), Vec::new());
        counts::encode(&columns, &numbers, &mut counted);
        pnpmi::encode(&columns, &numbers.into_iter().map(value).collect::<Vec<_>>(), &mut scored);
        let counted = counts::CountRow::new(&counted).unwrap();
        let scored = pnpmi::PnpmiRow::new(&scored).unwrap();
        let mut block = counts::CountBlock::default();

        for column in columns.iter().flat_map(|&c| [c, c + 1]) {
            let count = cells.get(&column).copied();
            prop_assert_eq!(counted.get(column, &mut block).unwrap(), count.unwrap_or(0));
            prop_assert_eq!(scored.get(column), count.map_or(0, value));
        }
        for range in [0..u32::MAX, start % 300..start + 300, start..start.saturating_add(length)] {
            let (mut numbers, mut values) = (Vec::new(), Vec::new());
            counted.for_each(range.clone(), &mut block, |c, n| numbers.push((c, n))).unwrap();
            scored.for_each(range.clone(), |c, v| values.push((c, v)));
            prop_assert!(numbers.into_iter().eq(cells.range(range.clone()).map(|(&c, &n)| (c, n))));
            prop_assert!(values.into_iter().eq(cells.range(range).map(|(&c, &n)| (c, value(n)))));
        }
    }

    #[test]
    fn damaged_rows_stay_in_range(
        cells in cells(),
        flips in prop::collection::vec((0..60usize, any::<u8>()), 1..6),
        start in 0..3000u32,
    ) {
        let (columns, numbers): (Vec<u32>, Vec<u64>) = cells.into_iter().unzip();
        let (mut counted, mut scored) = (Vec::new(), Vec::new());
        counts::encode(&columns, &numbers, &mut counted);
        pnpmi::encode(&columns, &vec![1; columns.len()], &mut scored);
        for (at, byte) in flips {
            counted.get_mut(at).into_iter().chain(scored.get_mut(at)).for_each(|b| *b = byte);
        }
        let range = start..start + 70_000;
        if let Ok(row) = counts::CountRow::new(&counted) {
            let _ = row.for_each(range.clone(), &mut Default::default(), |c, _| assert!(range.contains(&c)));
        }
        if let Ok(row) = pnpmi::PnpmiRow::new(&scored) {
            row.for_each(range.clone(), |c, _| assert!(range.contains(&c)));
        }
    }
}
