//! Matrix products in eight bits: one scale for each row of the input and each row of the weights.

use std::mem::MaybeUninit;
use std::ops::Range;

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedAMatrix, PackedBMatrix,
    QuantParams,
};
use rten_tensor::NdTensorView;
use rten_tensor::storage::Alloc;

use super::vector;

thread_local!(static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new());

/// The unsigned byte that stands for zero.
const ZERO: u8 = 128;

/// Without VNNI, x86 adds pairs of products in 16 bits, which only seven-bit weights cannot overflow.
pub fn weight_bits() -> u32 {
    if GEMM.with(GemmExecutor::may_saturate) { 7 } else { 8 }
}

/// Quantises the rows that `fill` writes to `ZERO ± limit`, and returns them with their scales.
fn quantise(
    rows: usize,
    width: usize,
    limit: f32,
    mut fill: impl FnMut(usize, &mut [f32]),
) -> (Vec<u8>, Vec<f32>) {
    let mut bytes = vec![0; rows * width];
    let mut scales = Vec::with_capacity(rows);
    let mut row = vec![0.0; width];
    for (index, bytes) in bytes.chunks_exact_mut(width).enumerate() {
        fill(index, &mut row);
        let peak = vector::spread(&mut row).max(1e-20);
        vector::round_to_bytes(bytes, &row, limit / peak, ZERO);
        scales.push(peak / limit);
    }
    (bytes, scales)
}

/// Hands out memory that has just been written. Packing stores a byte at a time, and takes up to twice as
/// long when it has to wait for each cache line.
struct Cached;

impl Alloc for Cached {
    fn alloc<T>(&self, capacity: usize) -> Vec<T> {
        let mut buffer = Vec::with_capacity(capacity);
        buffer.spare_capacity_mut().fill_with(MaybeUninit::zeroed);
        std::hint::black_box(buffer)
    }

    fn dealloc<T>(&self, _: Vec<T>) {}
}

/// The left side of a product: activations, ready to be multiplied any number of times.
pub struct QuantizedRows {
    packed: PackedAMatrix<u8>,
    scales: Vec<f32>,
}

impl QuantizedRows {
    /// `fill` writes each row in turn, so whatever makes it runs while the row is in cache.
    pub fn new(rows: usize, width: usize, fill: impl FnMut(usize, &mut [f32])) -> Self {
        let (bytes, scales) = quantise(rows, width, 127.0, fill);
        let matrix = NdTensorView::from_data([rows, width], bytes.as_slice());
        let zero_point = &vec![ZERO; rows];
        let packed = GEMM
            .with(|gemm| gemm.prepack_a_quantized_in(Cached, matrix, QuantParams { zero_point }));
        Self { packed: packed.expect("one zero point for each row"), scales }
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }
}

/// The right side of a product as it is stored: for each output, its weights, scale and bias.
pub struct QuantizedMatrix(Vec<u8>);

impl QuantizedMatrix {
    /// `fill` writes the `inputs` weights of each output in turn.
    pub fn new(inputs: usize, bias: &[f32], fill: impl FnMut(usize, &mut [f32])) -> Self {
        let limit = ((1 << (weight_bits() - 1)) - 1) as f32;
        let (mut bytes, mut scales) = quantise(bias.len(), inputs, limit, fill);
        bytes.iter_mut().for_each(|byte| *byte ^= ZERO);
        scales.iter_mut().for_each(|scale| *scale /= vector::spread_gain(inputs));
        bytes.extend_from_slice(bytemuck::cast_slice(&scales));
        bytes.extend_from_slice(bytemuck::cast_slice(bias));
        Self(bytes)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

/// The right side of a product, laid out for this CPU in panels of outputs.
pub struct Int8Matrix {
    panels: Vec<PackedBMatrix<i8>>,
    panel_width: usize,
    scales: Vec<f32>,
    bias: Vec<f32>,
}

impl Int8Matrix {
    /// `stored` is the bytes of a [`QuantizedMatrix`].
    pub fn pack(stored: &[u8], inputs: usize, panel_width: usize) -> Self {
        let outputs = stored.len() / (inputs + 2 * size_of::<f32>());
        let (weights, floats) = stored.split_at(outputs * inputs);
        let (scales, bias) = floats.split_at(floats.len() / 2);
        let panels = bytemuck::cast_slice::<u8, i8>(weights)
            .chunks(panel_width * inputs)
            .map(|panel| NdTensorView::from_data([panel.len() / inputs, inputs], panel))
            .map(|panel| GEMM.with(|gemm| gemm.prepack_b(panel.transposed())))
            .collect();
        Self {
            panels,
            panel_width,
            scales: bytemuck::pod_collect_to_vec(scales),
            bias: bytemuck::pod_collect_to_vec(bias),
        }
    }

    pub fn outputs(&self) -> usize {
        self.scales.len()
    }

    /// Multiplies by each panel that overlaps `outputs`, and hands the results to `take`.
    pub fn product(
        &self,
        input: &QuantizedRows,
        outputs: Range<usize>,
        mut take: impl FnMut(Tile),
    ) {
        let mut buffer = Box::new_uninit_slice(input.rows() * self.panel_width);
        for index in outputs.start / self.panel_width..outputs.end.div_ceil(self.panel_width) {
            let (panel, first) = (&self.panels[index], index * self.panel_width);
            let buffer = &mut buffer[..input.rows() * panel.cols()];
            let (a, b) = (GemmInputA::Packed(&input.packed), GemmInputB::Packed(panel));
            let sums =
                GEMM.with(|gemm| gemm.gemm_uninit(buffer, a, b, GemmUninitOptions::default()));
            let sums = sums.expect("the input fits the matrix");
            take(Tile { matrix: self, input, outputs: first..first + panel.cols(), sums });
        }
    }
}

/// Every row's results for one panel. They stay in integers until a row is needed.
pub struct Tile<'a> {
    matrix: &'a Int8Matrix,
    input: &'a QuantizedRows,
    pub outputs: Range<usize>,
    sums: &'a [i32],
}

impl Tile<'_> {
    /// Writes the results of `row` that fall within `out`, whose first value is output `start`.
    pub fn write(&self, row: usize, out: &mut [f32], start: usize) {
        self.dequantise::<false>(row, out, start);
    }

    /// As [`Self::write`], adding to what is there.
    pub fn add(&self, row: usize, out: &mut [f32], start: usize) {
        self.dequantise::<true>(row, out, start);
    }

    fn dequantise<const ADD: bool>(&self, row: usize, out: &mut [f32], start: usize) {
        let (from, to) = (start.max(self.outputs.start), (start + out.len()).min(self.outputs.end));
        if from < to {
            vector::dequantise::<ADD>(
                &mut out[from - start..to - start],
                &self.sums[row * self.outputs.len() + from - self.outputs.start..],
                self.input.scales[row],
                &self.matrix.scales[from..],
                &self.matrix.bias[from..],
            );
        }
    }
}
