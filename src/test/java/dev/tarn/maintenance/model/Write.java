package dev.tarn.maintenance.model;

/** The commits of the model. {@link Writer} makes them. */
enum Write {
  APPEND,
  OVERWRITE,
  DELETE,
  ADD_AGAIN,
  ADD_DELETE_FILE,
  COMPACT,
  REWRITE_MANIFESTS,
  TRANSACTION,
  STATISTICS,
  BRANCH,
  TAG,
  REMOVE_REFS,
  STAGE,
  CHERRY_PICK,
  REPLACE,
  SET_CURRENT,
  ROLL_BACK,
  REMOVE_SNAPSHOTS;

  /** Whether it names a snapshot or a file that is no head's, and so may rightly be refused. */
  boolean needsOlderState() {
    return switch (this) {
      case ADD_AGAIN,
          STATISTICS,
          BRANCH,
          TAG,
          CHERRY_PICK,
          SET_CURRENT,
          ROLL_BACK,
          REMOVE_SNAPSHOTS ->
          true;
      default -> false;
    };
  }
}
