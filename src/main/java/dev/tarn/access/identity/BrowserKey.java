package dev.tarn.access.identity;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.nimbusds.jose.EncryptionMethod;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWEAlgorithm;
import com.nimbusds.jose.JWEHeader;
import com.nimbusds.jose.JWEObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.DirectDecrypter;
import com.nimbusds.jose.crypto.DirectEncrypter;
import dev.tarn.db.SecretFile;
import java.security.MessageDigest;
import java.text.ParseException;
import java.util.Optional;

/** 256 random bits that only a browser keeps, and from which the server derives what it needs. */
public record BrowserKey(String text) {
  private static final String SEAL = "seal";

  public static BrowserKey random() {
    return new BrowserKey(SecretFile.random());
  }

  public static Optional<BrowserKey> parse(String text) {
    return text.matches("[0-9a-f]{64}") ? Optional.of(new BrowserKey(text)) : Optional.empty();
  }

  /**
   * Derives a value for one purpose. It reveals neither the key nor the values for other purposes.
   */
  public String derive(String purpose) {
    return mac(purpose).toString();
  }

  public boolean derives(String purpose, String given) {
    return MessageDigest.isEqual(derive(purpose).getBytes(UTF_8), given.getBytes(UTF_8));
  }

  HashCode hash() {
    return ServiceAccounts.hash(text);
  }

  String seal(String secret) {
    JWEObject sealed =
        new JWEObject(
            new JWEHeader(JWEAlgorithm.DIR, EncryptionMethod.A256GCM), new Payload(secret));
    try {
      sealed.encrypt(new DirectEncrypter(mac(SEAL).asBytes()));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return sealed.serialize();
  }

  String open(String compact) {
    try {
      JWEObject sealed = JWEObject.parse(compact);
      sealed.decrypt(new DirectDecrypter(mac(SEAL).asBytes()));
      return sealed.getPayload().toString();
    } catch (JOSEException | ParseException e) {
      throw new IllegalStateException("A session's row was changed in the database", e);
    }
  }

  private HashCode mac(String purpose) {
    return Hashing.hmacSha256(text.getBytes(UTF_8)).hashString(purpose, UTF_8);
  }

  @Override
  public String toString() {
    return "a key";
  }
}
