//! Every parameter gets a gradient, it is the right one, and the optimiser uses it rightly.

use candle_core::{Device, Tensor};
use fastrand::Rng;

use super::model;
use crate::nn::{Adam, Dropout, Fill, Linear, Tensors, Weights, binary_cross_entropy};
use crate::pretrained::{Continuation, Encoder, Family, LanguageModel, LongStories, Pretrained};

/// A loss with dropout, always under the same masks.
fn loss(model: &Pretrained, weights: &mut Weights) -> Tensor {
    let noise = &mut Rng::with_seed(1);
    let pairs = [("ann had a kite . it fell .", "she was sad"), ("bo ran", "he ate the cake !")];
    if model.config.family != Family::Gpt2 {
        let encoder = Encoder::new(&model.config, weights).unwrap();
        let head = Linear::new(weights, "head", 2 * model.config.width, 2).unwrap();
        let texts = pairs.map(|(a, b)| model.encode(Some(a), b, LongStories::Refuse).unwrap());
        let logits = head.apply(&encoder.pooled(&texts.each_ref(), Some(noise)).unwrap()).unwrap();
        return binary_cross_entropy(&logits, [true, false, false, true]).unwrap();
    }
    let texts =
        pairs.map(|(a, b)| Continuation { ids: model.ids(&format!("{a} {b}")).unwrap(), from: 2 });
    let network = LanguageModel::new(&model.config, weights).unwrap();
    network.losses(&texts.each_ref(), Some(noise)).unwrap().mean_all().unwrap()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

#[test]
fn every_parameter_gets_the_gradient_that_differences_give() {
    for family in super::tiny::FAMILIES {
        let model = model(family);
        let mut weights = Weights::trainable(&model.tensors, 0);
        let gradients = loss(&model, &mut weights).backward().unwrap();
        let start = weights.tensors();
        assert!(model.tensors.keys().all(|name| start.contains_key(name)), "{family}");
        for (name, gradient) in weights.gradients(&gradients).unwrap() {
            let length = values(&gradient).iter().map(|x| x * x).sum::<f32>().sqrt();
            // A key's bias adds the same to each of a query's scores, which softmax ignores.
            if name.ends_with("key.bias") {
                assert!(length < 1e-5, "{family} {name}");
                continue;
            }
            // Along the gradient, the slope is its length.
            const STEP: f64 = 0.01;
            let [ahead, behind] = [STEP, -STEP].map(|step| {
                let moved = &start[name] + (&gradient * (step / f64::from(length))).unwrap();
                let mut tensors = start.clone();
                tensors.insert(name.into(), moved.unwrap());
                values(&loss(&model, &mut Weights::frozen(&tensors)))[0]
            });
            let slope = (ahead - behind) / (2.0 * STEP as f32);
            assert!(length > 1e-3, "{family} {name} has no gradient");
            assert!(
                (slope - length).abs() < 0.01 * length + 5e-5,
                "{family} {name}: {slope}, {length}"
            );
        }
    }
}

#[test]
fn adam_matches_a_naive_one() {
    let mut expected = [0.5f64, -2.0, 0.01];
    let start = Tensor::new(&[expected.map(|x| x as f32)], &Device::Cpu).unwrap();
    let mut weights = Weights::trainable(&Tensors::from([("w".into(), start)]), 0);
    let w = weights.get("w", &[1, 3], Fill::Never).unwrap();
    let (mut adam, mut means, mut squares) = (Adam::new(weights), [0.0; 3], [0.0; 3]);
    for step in 1..=20 {
        let gradients = w.sqr().unwrap().sum_all().unwrap().backward().unwrap();
        adam.step(step as usize - 1, &gradients, [0.1, 0.0]).unwrap();
        let norm = 2.0 * expected.iter().map(|x| x * x).sum::<f64>().sqrt();
        for i in 0..3 {
            let slope = 2.0 * expected[i] / norm.max(1.0);
            means[i] = 0.9 * means[i] + 0.1 * slope;
            squares[i] = 0.999 * squares[i] + 0.001 * slope * slope;
            let [mean, square] =
                [(means[i], 0.9f64), (squares[i], 0.999)].map(|(m, b)| m / (1.0 - b.powi(step)));
            expected[i] -= 0.1 * (0.01 * expected[i] + mean / (square.sqrt() + 1e-8));
        }
    }
    assert!(values(&w).iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-4));
}

#[test]
fn dropout_drops_its_share_and_keeps_the_mean() {
    let ones = Tensor::ones((100, 200), candle_core::DType::F32, &Device::Cpu).unwrap();
    let random = &mut Rng::with_seed(2);
    let [first, second] =
        [(); 2].map(|()| values(&Dropout::new(0.2, &mut Some(random)).apply(&ones).unwrap()));
    let dropped = first.iter().filter(|&&x| x == 0.0).count();
    assert!((3800..4200).contains(&dropped) && first.iter().all(|&x| x == 0.0 || x == 1.25));
    assert_ne!(first, second);
    assert_eq!(values(&Dropout::new(0.2, &mut None).apply(&ones).unwrap()), values(&ones));
}
