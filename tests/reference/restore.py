import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter

KERNELS = {
    "bicubic": Image.BICUBIC,
    "lanczos": Image.LANCZOS,
    "area": Image.BOX,
    "none": Image.NEAREST,
    "bilinear": Image.BILINEAR,
}


def resize(image, height, width, kernel="bicubic"):
    return np.asarray(Image.fromarray(np.float32(image)).resize((width, height), KERNELS[kernel]))


def camera_matrix(shape, scale, kernel="bicubic"):
    return np.float64(np.kron(*(resize(np.eye(side), side // scale, side, kernel) for side in shape)))


def nl_means(image, variance, patch, search, geometric=0):
    radius, margin = search // 2, search // 2 + patch // 2
    padded = np.pad(np.float64(image), margin, "reflect")
    total, weights = np.zeros_like(padded), np.zeros_like(padded)
    for dy, dx in np.ndindex(search, search):
        other = np.roll(padded, (dy - radius, dx - radius), (0, 1))
        weight = np.exp(-(patch**2) * uniform_filter((padded - other) ** 2, patch) / (2 * variance))
        if geometric:
            weight *= np.exp(-((dy - radius) ** 2 + (dx - radius) ** 2) / (2 * geometric**2))
        total += weight * other
        weights += weight
    return (total / weights)[margin:-margin, margin:-margin]


def gradient(image):
    return np.stack([np.diff(image, axis=0, append=image[-1:]), np.diff(image, axis=1, append=image[:, -1:])])


def divergence(field):
    return np.diff(field[0], axis=0, prepend=0) + np.diff(field[1], axis=1, prepend=0)


def tv_objective(image, observed, camera, weight):
    image = np.float64(image)
    return (
        np.sum((camera @ image.ravel() - observed.ravel()) ** 2) + weight * np.hypot(*gradient(image)).sum()
    )


def tv_minimiser(observed, camera, shape, weight, iterations=3000):
    """By the primal-dual method of Chambolle and Pock, which shares nothing with FISTA."""
    step = 0.35
    inverse = np.linalg.inv(np.eye(camera.shape[1]) + 2 * step * camera.T @ camera)
    pull = 2 * step * camera.T @ observed.ravel()
    image, ahead, field = np.zeros(shape), np.zeros(shape), np.zeros((2, *shape))
    for _ in range(iterations):
        field += step * gradient(ahead)
        field /= np.maximum(1, np.hypot(*field) / weight)
        before, image = image, (inverse @ ((image + step * divergence(field)).ravel() + pull)).reshape(shape)
        ahead = 2 * image - before
    return image


def constrain(initial, observed, camera, weight):
    normal = camera.T @ camera + weight * np.eye(initial.size)
    return np.linalg.solve(normal, camera.T @ observed.ravel() + weight * initial.ravel()).reshape(
        initial.shape
    )
