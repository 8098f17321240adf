/** A Spring Boot application that recommends a shop's items from their embeddings, on Warpline's GPUs. */
@NullMarked
package example.recommender;

import org.jspecify.annotations.NullMarked;
