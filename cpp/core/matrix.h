#pragma once

#include <Eigen/Core>

namespace sparsesr {

/// Samples and atoms are rows.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using ConstRows = Eigen::Ref<const Matrix>;
using RowVector = Eigen::RowVectorXf;

// Eigen's product and solvers are slow to compile, so each is instantiated once, here.

/// a·b
Matrix product(ConstRows a, ConstRows b);
/// aᵀ·b
Matrix inner_products(ConstRows a, ConstRows b);
/// The eigenvectors of a symmetric matrix as rows, from the largest eigenvalue down.
Matrix eigenvectors(ConstRows symmetric);
/// X such that positive_definite·X = right.
Matrix solve(const Eigen::MatrixXd& positive_definite, const Eigen::MatrixXd& right);

}  // namespace sparsesr
