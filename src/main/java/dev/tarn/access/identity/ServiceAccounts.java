package dev.tarn.access.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Ascii;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.access.iam.PolicyDao;
import dev.tarn.access.identity.ServiceAccountDao.Credential;
import dev.tarn.concurrent.SharedLoads;
import dev.tarn.db.Database;
import dev.tarn.db.SecretFile;
import dev.tarn.storage.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jdbi.v3.core.Handle;

/**
 * Tarn's own identities: their secrets, and the short-lived tokens that those are exchanged for.
 */
public final class ServiceAccounts {
  /** What every secret and token of Tarn's starts with, so that none is ever taken for Google's. */
  public static final String PREFIX = "tarn_";

  /** A service account, without its secret. */
  @JsonPropertyOrder({"id", "member"})
  public record Account(
      String id,
      @JsonProperty("createTime") Instant created,
      @JsonProperty("rotateTime") Instant rotated) {
    @JsonProperty
    public String member() {
      return ServiceAccounts.member(id);
    }
  }

  private final Database database;
  private final Access access;
  private final Duration tokenLifetime;
  private final SharedLoads<HashCode, Optional<Credential>> known =
      new SharedLoads<>(
          Caffeine.newBuilder()
              .expireAfterWrite(Access.MAX_STALENESS)
              .maximumSize(10_000)
              .buildAsync());

  public ServiceAccounts(Database database, Access access, Duration tokenLifetime) {
    this.database = database;
    this.access = access;
    this.tokenLifetime = tokenLifetime;
  }

  public static String member(String id) {
    return "serviceAccount:" + id;
  }

  /** An id starts with a letter and has no {@code @}, so it is never that of a Google account. */
  public static String parseId(String typed) {
    String id = Ascii.toLowerCase(typed.strip());
    if (!id.matches("[a-z][a-z0-9_-]{0,62}")) {
      throw new BadRequestException(
          "Cannot use %s as a service account's id: it takes up to 63 letters, digits, hyphens and"
              + " underscores, and starts with a letter.",
          Text.quote(typed));
    }
    return id;
  }

  /** Returns the new account's secret, which is not kept. */
  public String create(Caller caller, String id) {
    String secret = PREFIX + SecretFile.random();
    change(
        caller,
        "create",
        id,
        sql -> {
          if (!ServiceAccountDao.insert(sql, id, hash(secret))) {
            throw new AlreadyExistsException(
                "Service account already exists: %s. For a new secret, rotate it.", id);
          }
          // A grant that raced with the revoking of an earlier account must not pass to this one.
          PolicyDao.removeMember(sql, member(id));
          return true;
        });
    return secret;
  }

  public List<Account> list(Caller caller) {
    Access.requireAdministrator(caller, "list service accounts");
    return database.query(ServiceAccountDao::list);
  }

  /** Returns a new secret. The old one, and every token that stems from it, stops working. */
  public String rotate(Caller caller, String id) {
    String secret = PREFIX + SecretFile.random();
    change(caller, "rotate", id, sql -> ServiceAccountDao.rotate(sql, id, hash(secret)));
    return secret;
  }

  /** Deletes the account and its grants, so that a later one of the same id inherits nothing. */
  public void revoke(Caller caller, String id) {
    change(
        caller,
        "revoke",
        id,
        sql -> {
          PolicyDao.removeMember(sql, member(id));
          return ServiceAccountDao.delete(sql, id);
        });
    access.grantsChanged();
  }

  public void deleteExpiredTokens() {
    database.drain(ServiceAccountDao::deleteExpiredTokens);
  }

  Optional<Credential> find(String token) {
    HashCode hash = hash(token);
    Optional<Credential> found =
        known.get(hash, unused -> database.query(sql -> ServiceAccountDao.find(sql, hash)));
    // Anyone can send unknown tokens, which must not push out those in use.
    if (found.isEmpty()) {
      known.loaded().invalidate(hash);
    }
    return found.filter(
        credential -> credential.expires() == null || credential.expires().isAfter(Instant.now()));
  }

  TokenEndpoint.Issued issue(Credential source, String presented) {
    // A secondary region cannot store a new token, so there the client keeps the one that it has.
    if (!database.isPrimary()) {
      return new TokenEndpoint.Issued(
          presented,
          source.expires() == null ? null : Duration.between(Instant.now(), source.expires()));
    }
    Instant expires = Instant.now().plus(tokenLifetime);
    // The token looks like a JWT, because Iceberg's client signs in again with its secret only if
    // it can read the token's expiry.
    String claims =
        Base64.getUrlEncoder()
            .withoutPadding()
            .encodeToString(("{\"exp\":" + expires.getEpochSecond() + "}").getBytes(UTF_8));
    String token = PREFIX + "access." + claims + "." + SecretFile.random();
    database.transact(
        sql -> ServiceAccountDao.insertToken(sql, hash(token), source.secret(), expires));
    return new TokenEndpoint.Issued(token, tokenLifetime);
  }

  private void change(Caller caller, String verb, String id, Predicate<Handle> foundAndChanged) {
    Access.requireAdministrator(caller, verb + " service accounts");
    database.transact(
        sql -> {
          if (!foundAndChanged.test(sql)) {
            throw new NotFoundException("Service account does not exist: %s", id);
          }
          AuditDao.record(sql, caller, "serviceAccounts." + verb, "serviceAccounts/" + id, "");
        });
    known.loaded().invalidateAll();
  }

  static HashCode hash(String token) {
    return Hashing.sha256().hashString(token, UTF_8);
  }
}
