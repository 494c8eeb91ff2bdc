//! A column has one way of writing numbers.

/// Why a column is no column of numbers.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct NumberError {
    /// The cell that shows it.
    pub index: usize,
    problem: String,
}

/// The marks in a number.
#[derive(Debug, Clone, Copy)]
struct Style {
    decimal: char,
    thousands: char,
}

const POINT: Style = Style { decimal: '.', thousands: ',' };
const COMMA: Style = Style { decimal: ',', thousands: '.' };
/// These group thousands in either style.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '’'];

impl Style {
    fn parse(self, cell: &str) -> Option<f64> {
        let cell = cell.replace('−', "-");
        let (whole, fraction) = cell.split_once(self.decimal).unwrap_or((&cell, ""));
        let groups: Vec<_> = whole.split(|c| c == self.thousands || SPACERS.contains(&c)).collect();
        let first = groups[0].trim_start_matches(['-', '+']);
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let point = if fraction.is_empty() { "" } else { "." };
        let number = format!("{}{point}{fraction}", groups.concat()).parse().ok();
        number.filter(|number: &f64| number.is_finite() && (groups.len() == 1 || is_grouped))
    }
}

/// The numbers of a column, which has either decimal points or decimal commas, and may group its
/// thousands. If all its marks could be either, as in `1,200` and `950`, it is refused. Only points
/// are then taken for decimal, unless `commas_are_likely`, as they are in a file with semicolons.
///
/// ```
/// use lexassoc_files::table::numbers;
///
/// assert_eq!(numbers(["1,200", "950", "2,400.5"], false), Ok(vec![1200.0, 950.0, 2400.5]));
/// assert_eq!(numbers(["1,200", "0,5"], false), Ok(vec![1.2, 0.5]));
/// assert!(numbers(["1,200", "950"], false).is_err() && numbers(["1,5", "2.5"], false).is_err());
/// ```
pub fn numbers<'a>(
    cells: impl IntoIterator<Item = &'a str>,
    commas_are_likely: bool,
) -> Result<Vec<f64>, NumberError> {
    let cells: Vec<_> = cells.into_iter().collect();
    let read = |style: Style| -> Result<Vec<f64>, usize> {
        cells.iter().enumerate().map(|(index, cell)| style.parse(cell).ok_or(index)).collect()
    };
    let refuse = |index: usize, problem: &str| {
        Err(NumberError { index, problem: format!("{:?} {problem}", cells[index]) })
    };
    match (read(POINT), read(COMMA)) {
        (Ok(points), Ok(commas)) => {
            let is_doubtful = |&index: &usize| {
                points[index] != commas[index] && (commas_are_likely || cells[index].contains(','))
            };
            (0..cells.len()).find(is_doubtful).map_or(Ok(points), |index| {
                refuse(
                    index,
                    "could have a decimal mark or a mark of thousands. Write thousands \
                               without a mark, or give one number a fourth decimal place",
                )
            })
        }
        (Ok(numbers), Err(_)) | (Err(_), Ok(numbers)) => Ok(numbers),
        (Err(first), Err(second)) => match first.max(second) {
            index if POINT.parse(cells[index]).or(COMMA.parse(cells[index])).is_some() => refuse(
                index,
                "has another decimal mark than a number above it. Write them all one way",
            ),
            index => refuse(index, "is not a number. Fix or remove the row"),
        },
    }
}
