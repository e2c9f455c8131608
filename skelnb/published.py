"""Numbers quoted from the two papers. Nothing here was computed by us. Scores are in percent."""

UNALIGNED = "DA-DTW (K = 1) without pre-aligning"
ALIGNED = "DA-DTW (K = 1) with pre-aligning"
TWO_MODES = "DA-DTW (K = 2) with pre-aligning"

# Chang and Heo (2018): the rows that they computed, then those of other people's methods.
CHANG_TABLE1 = {"kNN": 71.70, "DTW-NN": 84.25, UNALIGNED: 85.79, ALIGNED: 86.82, "SVM-RBF": 75.43, "RF": 73.45}
CHANG_TABLE1_OTHERS = {
    "Multiple Instance Learning": 65.70,
    "Structured Streaming Skeletons": 81.70,
    "DBN-HMM": 82.00,
    "Actionlet Ensemble": 88.20,
    "Lie Group": 89.48,
}
CHANG_TABLE2 = {
    "kNN": 85.55,
    "DTW-NN": 89.10,
    UNALIGNED: 91.42,
    ALIGNED: 91.37,
    TWO_MODES: 91.56,
    "SVM-RBF": 87.12,
    "RF": 88.54,
}
CHANG_TABLE2_OTHERS = {"Lie Group": 88.64}
# ChaLearn 2014: joints 3 to 12 of the Kinect's 20 (counted here from 0), about the one they call the neck.
CHANG_CHALEARN_JOINTS = {"joints": list(range(2, 12)), "reference": 2}
CHANG_CHALEARN_TRAINING_CLIPS = 10301
CHANG_FIT_SECONDS = 22
CHANG_MS_BY_KAPPA = {1: 7, 3: 9, 10: 15, 33: 33, 100: 102, None: 270}

# Du, Fu and Wang (2015).
DU = "Du, Fu and Wang's CNN"
DU_TABLE1 = {
    "Ofli et al., 2014": 95.37,
    "Vantigodi et al., 2013": 96.06,
    "Vantigodi et al., 2014": 97.58,
    "Kapsouras et al., 2014": 98.18,
    "Du et al., 2015 (recurrent network)": 100.0,
    DU: 100.0,
}
DU_TABLE2 = {  # Precision, recall, F1.
    "Yao et al., 2014": (None, None, 56.0),
    "Wu et al., 2013": (59.9, 59.3, 59.6),
    "Pfister et al., 2014": (61.2, 62.3, 61.7),
    "Fernando et al., 2015": (75.3, 75.1, 75.2),
    DU: (91.16, 91.25, 91.21),
}
DU_F1 = {method: scores[2] for method, scores in DU_TABLE2.items()}
DU_MS = {"training": 1.95, "ten-crop testing": 2.27}
