//! Charts, as SVG. They hold no text of a user's, so the page can take them as they are.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;

use crate::error::{Error, Result};
use crate::metrics::Estimate;

const WIDTH: u32 = 440;
const HEIGHT: u32 = 250;
/// Those of `.key` in style.css: the model, and what it is compared with.
const COLOURS: [RGBColor; 2] = [RGBColor(0x17, 0x5c, 0xa8), RGBColor(0xc2, 0x6a, 0x12)];
const PALE: RGBColor = RGBColor(0xa9, 0xb4, 0xc0);
const GRID: RGBColor = RGBColor(0xe6, 0xea, 0xee);
const INK: RGBColor = RGBColor(0x3c, 0x46, 0x50);

type Drawn<T = ()> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

/// A range with its marks and their labels.
#[derive(Clone)]
pub(super) struct Axis {
    range: Range<f64>,
    marks: Vec<(f64, String)>,
    title: &'static str,
}

impl Axis {
    /// From 0 to a little over `most`.
    pub fn up_to(most: f64, title: &'static str, label: impl Fn(f64) -> String) -> Self {
        let range = 0.0..most.max(1e-9) * 1.04;
        let marks = plotters::coord::types::RangedCoordf64::from(range.clone()).key_points(7);
        Self { marks: marks.into_iter().map(|mark| (mark, label(mark))).collect(), range, title }
    }

    pub fn of_counts(most: f64, title: &'static str) -> Self {
        let short = |count: f64| match count {
            1e6.. => format!("{}M", count / 1e6),
            1e3.. => format!("{}k", count / 1e3),
            _ => count.to_string(),
        };
        let mut axis = Self::up_to(most, title, short);
        axis.marks.retain(|mark| mark.0.fract() == 0.0);
        axis
    }

    /// The places 0, 1, 2 and so on, of which about `most` have their label shown.
    pub fn of_places(labels: Vec<String>, most: usize, title: &'static str) -> Self {
        let (range, step) = (-0.6..labels.len() as f64 - 0.4, labels.len().div_ceil(most).max(1));
        Self { range, marks: (0..).map(f64::from).zip(labels).step_by(step).collect(), title }
    }

    fn label(&self, value: f64) -> String {
        self.marks
            .iter()
            .find(|mark| mark.0 == value)
            .map(|mark| mark.1.clone())
            .unwrap_or_default()
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        plotters::coord::types::RangedCoordf64::from(self.range.clone()).map(value, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        self.marks.iter().map(|mark| mark.0).take(hint.max_num_points()).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

fn chart([x, y]: [Axis; 2], height: u32, draw: impl FnOnce(&mut Chart) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let paint = |area: DrawingArea<SVGBackend, Shift>| -> Drawn {
        let longest = y.marks.iter().map(|mark| mark.1.len() as u32).max().unwrap_or(0);
        let mut chart = ChartBuilder::on(&area)
            .margin(6)
            .margin_right(22)
            .x_label_area_size(if x.title.is_empty() { 24 } else { 42 })
            .y_label_area_size(7 * longest + if y.title.is_empty() { 14 } else { 34 })
            .build_cartesian_2d(x.clone(), y.clone())?;
        let font = ("sans-serif", 16).into_font().color(&INK);
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .axis_style(PALE)
            .label_style(font.clone())
            .axis_desc_style(font)
            .x_label_formatter(&|&value| x.label(value))
            .y_label_formatter(&|&value| y.label(value))
            .x_desc(x.title)
            .y_desc(y.title)
            .draw()?;
        draw(&mut chart).and_then(|()| area.present())
    };
    paint(SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area())
        .map_err(Error::internal)?;
    Ok(svg)
}

/// A bar with its interval for each name, of which the one at `marked` stands out.
pub(super) fn bars(
    rows: &[(&'static str, Estimate)],
    marked: usize,
    title: &'static str,
) -> Result<String> {
    let end = |own: &Estimate| own.mean + own.margin.unwrap_or(0.0);
    let x = Axis::up_to(rows.iter().map(|row| end(&row.1)).fold(0.0, f64::max), title, decimal);
    let y = Axis::of_places(rows.iter().rev().map(|row| row.0.into()).collect(), rows.len(), "");
    chart([x, y], 60 + 38 * rows.len() as u32, |chart| {
        for (n, (_, own)) in rows.iter().enumerate() {
            let (y, colour) =
                ((rows.len() - 1 - n) as f64, if n == marked { COLOURS[0] } else { PALE });
            chart.draw_series([Rectangle::new(
                [(0.0, y - 0.32), (own.mean, y + 0.32)],
                colour.filled(),
            )])?;
            let (least, ink) = ((2.0 * own.mean - end(own)).max(0.0), BLACK.stroke_width(1));
            let strokes = [
                [(least, y), (end(own), y)],
                [(least, y - 0.12), (least, y + 0.12)],
                [(end(own), y - 0.12), (end(own), y + 0.12)],
            ];
            chart.draw_series(strokes.map(|stroke| PathElement::new(stroke, ink)))?;
        }
        Ok(())
    })
}

/// Up to two lines, over an optional pale one for reference.
pub(super) fn lines(
    axes: [Axis; 2],
    lines: &[Vec<(f64, f64)>],
    reference: &[(f64, f64)],
) -> Result<String> {
    chart(axes, HEIGHT, |chart| {
        chart.draw_series([PathElement::new(reference, PALE)])?;
        for (line, colour) in lines.iter().zip(COLOURS).rev() {
            chart.draw_series([PathElement::new(&line[..], colour.stroke_width(2))])?;
            chart.draw_series(line.iter().map(|&point| Circle::new(point, 3, colour.filled())))?;
        }
        Ok(())
    })
}

/// A column at each place that has a count.
pub(super) fn columns(x: Axis, title: &'static str, counts: &[Option<u64>]) -> Result<String> {
    let y = Axis::of_counts(counts.iter().flatten().max().map_or(1.0, |&most| most as f64), title);
    let half = if counts.len() > 80 { 0.5 } else { 0.4 };
    chart([x, y], HEIGHT, |chart| {
        let column = |(x, count): (f64, &Option<u64>)| {
            Some(Rectangle::new(
                [(x - half, 0.0), (x + half, (*count)? as f64)],
                COLOURS[0].filled(),
            ))
        };
        chart.draw_series((0..).map(f64::from).zip(counts).filter_map(column)).map(drop)
    })
}

/// Without the noise of binary fractions.
pub(super) fn decimal(number: f64) -> String {
    ((number * 1e6).round() / 1e6).to_string()
}
