"""PyTorch tensors on the CPU. These skip without PyTorch."""

import pytest
import tamis

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(
    "write",
    [
        lambda x: tamis.box(x, (1, 3), out=x),
        lambda x: tamis.scale(x[0], 2, out=x[0]),
        lambda x: tamis.gradient(x, ("x", "y"), out=(None, x)),
        lambda x: tamis.distance_transform(x, out=x),
        lambda x: tamis.flood_fill(x, (0, 0), 5, out=x),
    ],
)
def test_autograd_learns_that_out_has_changed(write):
    image, weights = torch.tensor([[0.0, 9.0, 0.0]]), torch.ones(1, 3, requires_grad=True)
    loss = (weights * image).sum()
    write(image)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_out_in_inference_mode():
    with torch.inference_mode():
        image = torch.tensor([[0.0, 9.0, 0.0]])
        assert tamis.box(image, (1, 3), out=image).tolist() == [[3, 3, 3]]
