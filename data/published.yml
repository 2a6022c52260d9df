# Figures as printed in the two papers, from machine transcriptions of them. README.md has the sources.
paper_a:
  # Each list of five runs UTME, subject 1, subject 2, subject 3, subject 4.
  table_2_means:
    admitted: [207.421, 58.474, 64.947, 84.263, 66.737]
    not admitted: [180.161, 26.000, 23.516, 19.677, 36.774]
  table_3_coefficients: [0.0017522282, -0.0302208034, -0.0007046323, -0.0890596209, 0.0137982325]
  table_4_confusion: [[19, 1], [0, 30]]  # rows labelled actual, columns predicted; admitted first
  table_5_means:
    admitted: [207.9474, 56.57895, 66.05263, 82.57895, 60.94737]
    not admitted: [178.4839, 27.93548, 24.80645, 18.22581, 40.83871]
  table_6_coefficients: [0.003145706, -0.041049879, -0.024705002, -0.139888570, 0.047445213]
  table_7_accuracies:  # resamples 1 to 14 and 92 to 100; the paper omits the rest
    [0.930, 0.930, 0.943, 0.917, 0.903, 0.927, 0.910, 0.910, 0.920, 0.927, 0.920, 0.923, 0.923,
     0.940, 0.937, 0.890, 0.913, 0.910, 0.920, 0.940, 0.930, 0.933, 0.900]
  table_7_mean: 0.983
  table_11_coefficients:  # its column for B = 100 is Table 6, rounded
    ordinary: [-0.0151, -0.0089, -0.0254, -0.0486, -0.0112]
    B = 1000: [0.0028, 0.0068, -0.0332, -0.1934, 0.0225]
  table_12_apparent: 0.020
  table_12_bootstrap: {100: 0.017, 1000: 0.019}
paper_b:
  table_1_mistakes:
    - {n: 30, p: 10, pca_lda: 1, lda: 2}
    - {n: 30, p: 20, pca_lda: 0, lda: 8}
    - {n: 30, p: 30, pca_lda: 2, lda: 21}
    - {n: 100, p: 10, pca_lda: 2, lda: 11}
    - {n: 100, p: 20, pca_lda: 0, lda: 2}
    - {n: 100, p: 30, pca_lda: 0, lda: 2}
    - {n: 100, p: 50, pca_lda: 0, lda: 0}
    - {n: 100, p: 70, pca_lda: 0, lda: 1}
    - {n: 100, p: 90, pca_lda: 1, lda: 22}
