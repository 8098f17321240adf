/**
 * Runs jobs, either while the client waits or from a durable queue in the background.
 *
 * <ul>
 *   <li>Every job: JobRunner makes a PreparedJob, which gives a JobResult. StoredInputs and Programs find what it reads,
 *       and StoreClauses writes what it stores.
 *   <li>While the client waits: SynchronousJobs, with StorageCalls and SavedAnswer.
 *   <li>In the background: BackgroundJobs is the entry. JobIntake accepts a job, BlockedJobs and JobQueue hold it, and
 *       Workers run an Attempt. LoopWorkerLimit, DatabaseContact, LongPolls and JobLog help them.
 *   <li>What is saved of a background job: JobRecords, JobRow, JobBlobs, JobSummary and SavedProblem. Job and
 *       QueueStatus are what others see.
 * </ul>
 */
@NullMarked
package io.warpline.job;

import org.jspecify.annotations.NullMarked;
