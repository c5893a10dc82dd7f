"""H&E and IHC slides: from pixels to cells."""

import cv2

cv2.setNumThreads(0)  # slides run side by side, a core each
