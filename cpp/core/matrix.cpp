#include "core/matrix.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace sparsesr {

Matrix product(ConstRows a, ConstRows b) { return a * b; }

Matrix inner_products(ConstRows a, ConstRows b) { return a.transpose() * b; }

Matrix eigenvectors(ConstRows symmetric) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric.cast<double>().eval());
    return solver.eigenvectors().rowwise().reverse().transpose().cast<float>();
}

Matrix solve(const Eigen::MatrixXd& positive_definite, const Eigen::MatrixXd& right) {
    return positive_definite.llt().solve(right).eval().cast<float>();
}

}  // namespace sparsesr
