package dev.tarn.faults.check;

/** What a client does to a table. All but the last two are commits. */
public enum Action {
  CREATE,
  APPEND,
  SET_PROPERTY,
  TAG,
  EXPIRE,
  TRANSACTION,
  RENAME,
  DROP,
  LOAD,
  MAINTAIN;

  public boolean isCommit() {
    return this != LOAD && this != MAINTAIN;
  }

  public boolean addsSnapshot() {
    return this == APPEND || this == TRANSACTION;
  }
}
