#include "training/soap.h"

#include <cmath>

namespace sparsesr {
namespace {

constexpr float kDecay = 0.99f;
constexpr int kRefreshInterval = 40;

}  // namespace

Soap::Soap(int rows, int columns)
    : left_moment_(Matrix::Zero(rows, rows)),
      right_moment_(Matrix::Zero(columns, columns)),
      left_basis_(Matrix::Identity(rows, rows)),
      right_basis_(Matrix::Identity(columns, columns)),
      variance_(Matrix::Zero(rows, columns)) {}

/// The bases are columns. The variance moves along, as if the old coordinates were independent.
void Soap::refresh_bases() {
    const Matrix left = eigenvectors(left_moment_).transpose(),
                 right = eigenvectors(right_moment_).transpose();
    const Matrix left_turn = inner_products(left, left_basis_).cwiseAbs2();
    const Matrix right_turn = inner_products(right_basis_, right).cwiseAbs2();
    variance_ = product(product(left_turn, variance_), right_turn);
    left_basis_ = left;
    right_basis_ = right;
}

Matrix Soap::direction(const Matrix& gradient) {
    const Matrix turned = gradient.transpose();
    left_moment_ = kDecay * left_moment_ + product(gradient, turned);
    right_moment_ = kDecay * right_moment_ + product(turned, gradient);
    const int step = int(++steps_);
    if (step % kRefreshInterval == 10) refresh_bases();

    Matrix rotated = product(inner_products(left_basis_, gradient), right_basis_);
    variance_ = kDecay * variance_ + (1 - kDecay) * rotated.cwiseAbs2();
    const float correction = 1 / (1 - std::pow(kDecay, steps_));
    rotated.array() /= (correction * variance_.array() + 1e-24f).sqrt();
    return product(product(left_basis_, rotated), Matrix(right_basis_.transpose()));
}

void Soap::visit_state(const StateVisitor& visit) {
    for (Matrix* part : {&left_moment_, &right_moment_, &left_basis_, &right_basis_, &variance_})
        visit(part->data(), part->size());
    visit(&steps_, 1);
}

}  // namespace sparsesr
