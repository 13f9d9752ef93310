- ask: You raise the weight $w$ of a pixel's position a long way. What do the segments become?
  right: Tiles, whatever they hold
  because: Position then swamps colour.
  wrong:
    Colours, wherever they occur: That is the other extreme, $w = 0$.
    The outlines of the objects: No weight gives those. An object is not a fact about distances.

- ask: Two textures are made of the same two greys. What would let the clusterer part them?
  right: A feature that describes each pixel's surroundings
  because: Each pixel is judged alone, and alone it is just light or dark.
  wrong:
    More clusters: They would divide the two greys more finely, and each would still occur in both textures.
    Fitting the centres on every pixel, and not on a sample: More of the same rows show nothing new.

- ask: Every region of your picture has a numbered stroke. What should you try first?
  right: A classifier
  because: Numbered strokes are class labels. The nearest stroke did as well as any clusterer.
  wrong:
    SCAPC, with every possible pair: The pairs hold no more than the numbers that they came from.
    FCM, with one cluster for each stroke: That uses only the count of the strokes, and not what they cover.

- ask: The longer side of an image has <<S>> pixels, and $w = <<w>>$. Two grey pixels in one row are <<apart>> columns apart, and differ by <<light>> in $L^*$. How far apart are their features?
  code: |
    S, w, apart, light = 200 * whole(3, 8), whole(2, 8) / 10, 50 * whole(3, 10), 5 * whole(2, 8)
    answer = np.hypot(light / 100, w * apart / S)
  because: They differ by <<light / 100>> in lightness and by <<w * apart / S>> in position, at right angles.
  slips:
    light / 100 + w * apart / S: The distance is Euclidean.
    np.hypot(light / 100, apart / S): Position is multiplied by $w$.
  check: np.linalg.norm(np.array([light / 100, 0, 0, 0, w * apart / S]))
