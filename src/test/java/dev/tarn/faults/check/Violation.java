package dev.tarn.faults.check;

/** A broken promise, and the evidence. */
public record Violation(Kind kind, String evidence) {
  /** The promises. */
  public enum Kind {
    LOST_COMMIT,
    REPEATED_COMMIT,
    REFUSED_COMMIT_PRESENT,
    HALF_APPLIED_TRANSACTION,
    STALE_LOAD,
    UNREADABLE_POINTER,
    LIVE_FILE_DELETED,
    RETIRED_FILE_DELETED_EARLY,
    COMMIT_NOT_LOGGED,
    COMMIT_LOGGED_TOO_OFTEN,
    BROKEN_LOG
  }
}
