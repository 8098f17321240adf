/**
 * From a job document to a checked graph, to fused primitives, to buffer lifetimes and peak bytes. Nothing runs here.
 *
 * <ul>
 *   <li>Reading: JobReader makes a JobSpec of Steps, with StepListReader, StepReader and Fields. JobWriter writes it back.
 *   <li>Saved programs: Program, ProgramReader, ProgramFinder, TensorPattern and ParameterBinding.
 *   <li>Lowering: Planner makes a Graph and its Invocation, with GraphBuilder, Scope, LoopLowering and DeadCode.
 *   <li>Fitting to a device: Plan, with Lifetimes and ArenaLayout. Plans keeps a graph's plan for each device.
 *   <li>Invalid values and seeds: OnInvalid, Warnings and Notes.
 * </ul>
 */
@NullMarked
package io.warpline.plan;

import org.jspecify.annotations.NullMarked;
